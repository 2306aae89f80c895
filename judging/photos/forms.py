"""The forms that bring photos in."""

from typing import Any

from django import forms

from judging.web.forms import FoldedForm, SeveralFilesField, tag_separator_field
from scoring.systems.sampling import SIZE, TRAIN


class PhotosForm(forms.Form):
    # An empty file is left to the readers, which list it among the broken ones.
    files = SeveralFilesField(  # type: ignore[assignment]
        label="Images, a table, Flickr responses, or a zip of them",
        help_text=(
            "A table needs a photo_id column, and may have image, title, description, owner, tags, "
            "gold_tags, page_url, licence, topic and split. For more than 500 files, upload a zip."
        ),
        allow_empty_file=True,
    )
    tag_separator = tag_separator_field()


class SampleForm(FoldedForm):
    main = ("uploads", "size", "train", "hold_out")
    more = ("topics", "seed", "remove_others", "tag_separator")
    uploads = SeveralFilesField(
        label="Photos to draw from",
        allow_empty_file=True,
        required=False,
        help_text=(
            "Any files that the Photos page takes. Only the drawn photos are imported. "
            "Without files, the sample is drawn from the photos that the study has."
        ),
    )
    size = forms.IntegerField(label="Number of photos", initial=SIZE, min_value=1)
    train = forms.IntegerField(
        label="Of those, for training",
        required=False,
        min_value=0,
        help_text=f"The rest are for testing. If empty: {TRAIN} in {SIZE}, as in the Flickr study.",
    )
    hold_out = forms.IntegerField(
        label="Tags to hold out, in percent",
        required=False,
        min_value=0,
        max_value=99,
        help_text=(
            "Held-out tags become gold tags, which neither assessors nor baselines see. "
            "The study then gives exact-match scores beside the human ones."
        ),
    )
    remove_others = forms.BooleanField(
        label="Remove the study’s photos that are not drawn",
        required=False,
        help_text="Photos with grades stay.",
    )
    seed = forms.IntegerField(initial=0, help_text="The same photos and seed give the same sample.")
    topics = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One topic a line. If empty, all topics.",
    )

    def clean(self) -> dict[str, Any]:
        size, train = self.cleaned_data.get("size"), self.cleaned_data.get("train")
        if size and train and train > size:
            self.add_error("train", f"That is more than the {size:,} photos of the sample.")
        return self.cleaned_data

    def options(self) -> dict[str, Any]:
        options = super().options()
        options["topics"] = [
            topic for line in options["topics"].splitlines() if (topic := line.strip())
        ]
        options["hold_out"] = (options["hold_out"] or 0) / 100
        return options
