from judging.management.corpus import CorpusCommand
from judging.systems.operations import RECOMMEND


class Command(CorpusCommand):
    help = (
        "Store one run for each baseline strategy, made from the tags that occur together in a "
        "corpus, or from the images. A ks, kd or kr of 0 switches its factor off."
    )
    operation = RECOMMEND
