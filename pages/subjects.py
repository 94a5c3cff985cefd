import streamlit as st

from dyslexcore.evaluation.subject_errors import subject_outcomes
from dyslexcore.models.catalogue import MODELS
from dyslexcore.notices import NO_DIAGNOSIS
from dyslexcore.plots.attributions import ranked_bars
from dyslexcore.plots.subjects import sorted_scores
from dyslexcore.ui import loading, selection, shell, widgets, word_views

run = shell.need_run(shell.open_page("Subjects", f"Who is misclassified, and why? {NO_DIAGNOSIS}"))
outcomes = loading.from_run(run, subject_outcomes)
errors = outcomes[outcomes["outcome"] != "correct"]
st.subheader(f"{len(errors)} of {len(outcomes)} subjects are misclassified", anchor=False)
overview = st.container()

st.subheader("One subject", anchor=False)
with st.container(horizontal=True, vertical_alignment="bottom"):
    subject = word_views.choose_subject(run)
    if st.button("See their words", type="primary", icon=":material/ink_highlighter:"):
        selection.go_to("words")

with overview:
    scores, listed = st.tabs(["All scores", "Errors"])
    with scores:
        aid = "Above the dotted line the model says dyslexia. Click a subject to open them below."
        figure = sorted_scores(outcomes, "subject", subject)
        on_chart = widgets.chart(figure, outcomes, "scores", aid, clickable=True)
    with listed:
        aid = "Worst first. 'Sentences wrong' is a share. Click a subject to open them below."
        in_table = widgets.table(errors.drop(columns="label"), "errors", aid, opens="subject")
    if clicked := on_chart or in_table:
        selection.select("subject", clicked)
        st.rerun()

sentences = word_views.subject_sentences(run, subject)
aid = "Each point is one sentence that this subject read. Click one to see its words."
on_chart = widgets.chart(
    sorted_scores(sentences, "sentence"), sentences, "sentence_scores", aid, clickable=True
)
ranked = sentences[["sentence", "score", "text"]].sort_values("score", ascending=False)
if clicked := widgets.table(ranked, "sentences", opens="sentence") or on_chart:
    selection.go_to("words", sentence=clicked)

if MODELS[run.settings.model].explains == "features":
    st.subheader("What drives this subject's score", anchor=False)
    features = loading.subject_attributions(run, subject).sort_values(
        "attribution", ascending=False
    )
    aid = "SHAP values against the mean training subject; + is towards dyslexia."
    widgets.chart(ranked_bars(features, features["feature"]), features, "shap", aid)
