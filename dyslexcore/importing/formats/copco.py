"""The word measures that CopCo's authors extracted: a file for each subject."""

from dyslexcore.importing.formats.base import PEOPLE, Format

WORDS = Format(
    "CopCo word table",
    PEOPLE
    | {
        "subject": f"{PEOPLE['subject']} @file",
        "trial": "speechId+paragraphId",
        "order": "trialId",
        "sentence": "sentenceId",
        "position": "wordId",
        "word": "word",
        "total_duration": "word_total_fix_dur",
        "gaze_duration": "word_first_pass_dur",
        "first_fixation_duration": "word_first_fix_dur",
        "go_past_duration": "word_go_past_time",
        "fixation_count": "number_of_fixations",
        "first_landing": "landing_position",
    },
    marks="word_total_fix_dur word_first_pass_dur",
    tracker=r"(part|char_IA_ids|word_mean_.*|word_peak_.*)$",
)
