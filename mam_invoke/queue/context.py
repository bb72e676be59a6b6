"""The task for an item's run: the item itself, then what the checklist says around it."""

import re

from mam_invoke.queue.checklist import Checklist, Item
from mam_invoke.queue.outline import Outline, Section


def task_for(checklist: Checklist, item: Item, file_name: str) -> str:
    """No other item's text is in it, so that no agent takes one for its own."""
    what = "the open boxes of this heading" if item.is_heading else "this item"
    parts = [
        item.task,
        "---",
        f"The task above comes from the checklist {file_name}, line {item.line}. Do only {what}, "
        "and leave that file alone: the queue ticks it once the work is approved.",
    ]
    above = [*item.boxes[0].groups, *(box.title for box in item.boxes[0].outer)]
    if above and not item.is_heading:
        parts.append(f"It is listed under: {' > '.join(above)}")
    outline = checklist.outline
    texts = [_text_without_items(outline, section) for section in _sections_for(outline, item)]
    if any(texts):
        parts += ["What the checklist says above and around it:", *filter(None, texts)]
    return "\n\n".join(parts)


def _sections_for(outline: Outline, item: Item) -> list[Section]:
    """The preamble, which is all that comes before the first item's headings, and its own."""
    first = outline.boxes[0].section
    own = {section.start for section in (*item.section.chain, *_details_of(outline, item.section))}
    # A title's text is for the whole file; that of a lower heading only for its items.
    others = {section.start for section in first.chain if section.level > 1}
    if first.level:
        others.add(first.start)
    chosen = []
    for section in outline.sections:
        in_preamble = section.start <= first.start and section.start not in others
        is_the_item = item.is_heading and section is item.section
        if (in_preamble or section.start in own or not section.level) and not is_the_item:
            chosen.append(section)
    return chosen


def _details_of(outline: Outline, section: Section) -> list[Section]:
    """The headings right below it, up to the first that has boxes in or under it."""
    with_boxes = {each.start for box in outline.boxes for each in box.section.chain}
    details = []
    for later in (each for each in outline.sections if each.start > section.start):
        if later.level <= section.level or later.start in with_boxes:
            break
        details.append(later)
    return details


def _text_without_items(outline: Outline, section: Section) -> str:
    hidden = {
        number
        for box in outline.boxes
        if box.section is section
        for number in range(box.start, box.end)
    }
    numbers = range(section.start, section.end)
    text = "\n".join(outline.lines[number].rstrip() for number in numbers if number not in hidden)
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n")
