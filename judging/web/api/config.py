"""The settings of Django REST framework and of the OpenAPI schema.

Imported by the settings, so it imports nothing.
"""

REST_FRAMEWORK = {
    # The first class decides how a stranger is refused: with 401, since it names a scheme.
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "judging.people.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["judging.web.api.parsing.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "judging.web.api.parsing.Negotiation",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "judging.web.api.schema.Schema",
    "EXCEPTION_HANDLER": "judging.web.api.errors.refusal",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Tagpool",
    "VERSION": "1",
    "DESCRIPTION": "Run a study from a script. Send an API token as `Authorization: Bearer TOKEN`.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
    # Choices stay where they are used. As components, they would each need a name that is kept for
    # ever.
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}
