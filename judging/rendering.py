"""How forms are drawn."""

from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    form_template_name = "judging/forms/form.html"
    field_template_name = "judging/forms/field.html"
