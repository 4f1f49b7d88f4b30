"""What is true of a picture as a whole, and so must not depend on its subject.

Blobs compete, and a photo can be both `dog` and `night`. So each word here also has a contest of its own,
against the texts that rule it out. A word is listed only if that measured better.
"""

from itertools import chain

SEASONS = ("a summer scene", "a spring scene", "indoors")
OPPOSITES = {
    "outdoors": ("indoors",),
    "indoors": ("outdoors",),
    "underwater": ("outdoors", "indoors"),
    "night": ("a scene in daylight", "a sunset"),
    "sunset": ("a scene in daylight", "a scene at night", "indoors"),
    "winter": ("an autumn scene", *SEASONS),
    "autumn": ("a winter scene", *SEASONS),
    "black and white": ("colour photography",),
    "landscape": ("a close-up", "an object", "a building", "an animal", "people"),
    "countryside": ("a city", "indoors", "a close-up"),
    "city": ("countryside", "indoors", "a close-up"),
    "portrait": (
        *("people in the distance", "an object", "a scenic landscape"),
        *("people playing sport", "a posed group portrait"),
    ),
    "sky": ("indoors", "a close-up", "the ground"),
    "people": ("an object", "an animal", "a scenic landscape", "a building"),
    "child": ("an adult", "a man", "a woman", "an object"),
    "baby": ("a child", "an adult", "an object"),
}
HAVE_A_PLACE = {"sky", "people", "child", "baby"}  # the others are nowhere in particular, and get no outline

# Scales on which any photo has a place. A faint `cup` is likelier to be real indoors, among clutter.
SCALES = {
    "setting": ("outdoors", "indoors"),
    "nearness": ("a close-up", "a wide view from a distance"),
    "clutter": ("a cluttered, busy scene", "a single subject on a plain background"),
}

# The blobs that take a frame with nothing in it.
EMPTY = [
    *("(black frame)", "(white frame)", "(grey frame)", "(plain colour)", "(gradient)", "(noise)", "(blur)"),
    *("(motion blur)", "(bokeh)", "(dark)", "(glare)", "(pixels)", "(abstract)", "(blob)", "(empty)"),
]

# What the second texts have and the first lack is writing itself.
THINGS = [
    *("car", "tree", "chair", "bread", "cat", "mountain"),
    *("sofa", "piano", "river", "shoes", "wedding", "apple"),
]
WRITTEN_THINGS = [f'the text "{thing}" printed in letters' for thing in THINGS]

TEXTS = list(dict.fromkeys(chain(THINGS, WRITTEN_THINGS, *OPPOSITES.values(), *SCALES.values())))
