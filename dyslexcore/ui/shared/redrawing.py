"""Redraw the page for a new result, at a moment when that interrupts nobody.

A full rerun closes dialogs and menus, and can drop text that is not yet entered. Only the browser
knows of those, so it chooses the moment.
"""

import streamlit as st

WHEN_IDLE = """
const BUSY = `[role=dialog], [role=listbox], textarea:focus,
    input:focus:is([type=text], [type=number]):not([role=combobox]),
    button:active`;

export default function ({ setTriggerValue, parentElement }) {
    const notice = parentElement.querySelector("small");
    const page = location.pathname;
    // A request from this page would call the user back from the one that they are going to.
    const isLeaving = () => {
        const link = document.activeElement?.closest("a[href]");
        const isElsewhere = link?.host === location.host && link.pathname !== page;
        return isElsewhere || location.pathname !== page;
    };
    let asked = 0;
    const timer = setInterval(() => {
        notice.hidden = !document.querySelector(BUSY);
        // Asked again if need be, since a request can be lost to a rerun that crosses it.
        if (notice.hidden && !isLeaving() && Date.now() - asked > 3000) {
            asked = Date.now();
            setTriggerValue("idle", true);
        }
    }, 100);
    return () => clearInterval(timer);
}
"""
NOTICE = "<small hidden>This page will update once you leave the field or dialog.</small>"


def redraw_when_idle() -> None:
    """For a fragment, each time that it finds the page out of date."""
    watcher = st.components.v2.component("redraw_when_idle", html=NOTICE, js=WHEN_IDLE)
    if watcher(key="redraw_when_idle", on_idle_change=lambda: None).idle:
        st.rerun()
