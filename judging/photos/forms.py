"""The forms that bring photos in."""

from judging.jobs.forms import JobForm
from judging.photos.operations import IMPORT_PHOTOS, SAMPLE
from judging.photos.options import ImportOptions, SampleOptions
from judging.web.forms import SeveralFilesField


class PhotosForm(JobForm[ImportOptions]):
    operation = IMPORT_PHOTOS
    main, more = ("files",), ("tag_separator",)

    # An empty file is left to the readers, which list it among the broken ones.
    files = SeveralFilesField(  # type: ignore[assignment]
        label="Images, a table, Flickr responses, or a zip of them",
        help_text=(
            "A table needs a photo_id column, and may have image, title, description, owner, tags, "
            "gold_tags, page_url, licence, topic and split. For more than 500 files, upload a zip."
        ),
        allow_empty_file=True,
    )


class SampleForm(JobForm[SampleOptions]):
    operation = SAMPLE
    main = ("uploads", "size", "train", "hold_out")
    more = ("uniform", "topics", "seed", "remove_others", "tag_separator")

    uploads = SeveralFilesField(
        label="Photos to draw from",
        help_text=(
            "Any files that the Photos page takes. Only the drawn photos are imported. "
            "Without files, the sample is drawn from the photos that the study has."
        ),
        allow_empty_file=True,
        required=False,
    )
