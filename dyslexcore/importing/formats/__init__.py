"""File layouts. A new one is a file here, and its place in this list."""

import re

from dyslexcore.importing.formats import (
    beijing,
    copco,
    emreading,
    eyelink,
    generic,
    haller,
    ias,
    popeye,
    potec,
    samples,
    tobii,
)

# Of two that explain as many columns, the earlier is taken.
FORMATS = (
    *(popeye.MECO_WORDS, popeye.MECO_FIXATIONS, popeye.WORDS, popeye.FIXATIONS),
    *(emreading.FIXATIONS, emreading.WORDS),
    *(beijing.FIXATIONS, beijing.WORDS),
    *(potec.SCANPATHS, potec.FIXATIONS, potec.WORDS),
    copco.WORDS,
    ias.BOXES,
    eyelink.REGIONS,
    tobii.SAMPLES,
    generic.WORD_TABLE,
    haller.WORDS,
    *(eyelink.INTEREST_AREAS, eyelink.FIXATIONS),
    tobii.WORD_METRICS,
    *(generic.FIXATION_TABLE, generic.WORD_LIST),
)
KNOWN_HEADERS = {
    name
    for layout in (*FORMATS, samples.GAZE)
    for names in layout.headers.values()
    for name in re.split("[ +]", names)
}
