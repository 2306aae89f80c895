"""Photos from every source: tables, images, Flickr responses, HARRISON's lists, YFCC100M rows,
folders and zips.
"""

from scoring.read.photos.reading import iter_photos, read_photos
from scoring.read.photos.table import write_photos

__all__ = ["iter_photos", "read_photos", "write_photos"]
