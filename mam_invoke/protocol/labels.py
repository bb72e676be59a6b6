"""Objections in the form of a label and its value: "Decision: reject", "[P1] ...", a table."""

import re

from mam_invoke.protocol import clauses
from mam_invoke.protocol.clauses import Signs
from mam_invoke.protocol.languages import Patterns

_LABELLED = re.compile(
    r"\W{0,4}(?P<label>[^:=?→]{1,50}?)[\]】)]? ?(?:[:=?→]|\s[-–—]|[–—])>? ?(?P<value>.*)"
)
_BRACKETED = re.compile(r"\W{0,3}[\[(【](?P<label>[^\])】]{1,40})[\])】]:? ?(?P<value>.*)")
_PLACE = re.compile(r"^`?[\w./-]{1,300}:\d+`?\W+")
_VALUE_ENDS = re.compile(
    r"\W*$|\s?[^\w\s]| (?:because|until|since|as|due|for|this|it|on|from|pending|x\b)\b"
)
_DATA_FIELD = re.compile(r'"(?P<label>[\w -]{1,40})": ?(?P<value>\[? ?"[^"]{0,200}"|\w+)')
_LABEL_FIELDS = ("verdict_label", "merge_question", "blocker_label", "result_label", "rating_label")
_CROSSES = "❌✗✘🚫⛔👎🔴🛑"

_STOP_SIGN = re.compile("[🚫⛔🔴🛑🚨]")


class Labels:
    def __init__(self, patterns: Patterns) -> None:
        self._patterns = patterns

    def in_text(self, text: str, context: str) -> bool:
        """Whether any sentence is a label and a value that object."""
        for sentence in {text, *re.split(r"(?<=[.!]) |。| [·/] ", text)}:
            unplaced = _PLACE.sub("", sentence)
            for pair in (_BRACKETED.match(unplaced), _LABELLED.match(unplaced)):
                if pair and self.objects(pair["label"], pair["value"], context):
                    return True
        return False

    def without_lead_in(self, text: str) -> str:
        """Without a label such as "Overall:", so that what follows starts a sentence."""
        pair = _LABELLED.match(text)
        is_lead_in = pair and pair["value"] and self.is_label("verdict_label", pair["label"])
        return pair["value"] if pair and is_lead_in else text

    def in_data(self, text: str) -> bool:
        """For a review that is also given as JSON. A mere "status" there may be the product's."""
        for field in _DATA_FIELD.finditer(text):
            label, value = field["label"], field["value"].strip('[" ')
            if not self.is_label("result_label", label) and self.objects(label, value):
                return True
        return False

    def in_row(self, columns: list[str], cells: list[str], heading: str) -> bool:
        """`columns` is the table's first row, which may be `cells` itself."""
        is_first = cells is columns
        row = " ".join(cells)[:1000]
        if clauses.says("not_blocking", row, self._patterns):
            return False
        context = f"{heading[:200]} {columns[0][:200]} {row}"
        # A first row that starts with "Blocker" is the table's head, not a rating.
        is_head = is_first and self.is_label("blocker_label", cells[0])
        for position, (column, cell) in enumerate(zip(columns, cells, strict=False)):
            if not is_first and self._patterns["past"].search(column[:200]):
                continue
            if position and not is_head and self.objects(cells[0], cell, context, in_table=True):
                return True
            if not is_first and self._cell_objects(column, cell, row, context):
                return True
        return False

    def objects(self, label: str, value: str, context: str = "", in_table: bool = False) -> bool:
        patterns = self._patterns
        label, value = label[:60], value[:1000]
        may_be_label = any(patterns[field].search(label) for field in _LABEL_FIELDS)
        if not (may_be_label or _STOP_SIGN.match(label)) or patterns["past"].search(label):
            return False
        if self.is_label("verdict_label", label) or self.is_label("merge_question", label):
            return self.is_word("no", value) or self.is_word("against", value)
        if self.is_label("rating_label", label):
            is_high = bool(patterns["high"].match(value.lstrip(_CROSSES + " ")))
            return is_high and not clauses.says("fixed", f"{context} {value}", patterns)
        if self.is_label("blocker_label", label):
            is_empty = patterns["none"].match(value) or self.is_word("no", value)
            is_fixed = clauses.says("fixed", value, patterns)
            return not (is_empty or is_fixed or clauses.is_marked_not_blocking(value, patterns))
        if not self.is_label("result_label", label) or patterns["not_blocking"].search(label):
            return False
        # In a table, "rejected" is more often what the product does with an input.
        if self.is_word("failed", value) or (not in_table and self.is_word("against", value)):
            is_expected = patterns["expected"].search(f"{context} {value}")
            is_refused = self.is_word("against", value) and not self.is_word("failed", value)
            is_fixed = not is_refused and clauses.says("fixed", value, patterns)
            return not (is_expected or is_fixed)
        return False

    def is_label(self, field: str, label: str) -> bool:
        """Whether it is such a label, give or take a word like "final" and a count."""
        if field == "blocker_label" and _STOP_SIGN.match(label):
            return True
        label = re.sub(r"\([^()]{0,30}\)?|#?\b\d{1,3}\b", "", label[:60])
        label = re.sub(r"^\W+|\W+$", "", label)
        if self._patterns[field].fullmatch(label):
            return True
        filler = self._patterns["label_filler"]
        return bool(filler.search(label)) and self.is_label(field, filler.sub("", label, count=1))

    def is_word(self, field: str, value: str) -> bool:
        """Whether the value is such a word, and not the start of "failed requests are retried"."""
        value = re.sub(rf"^[^\w{_CROSSES}-]+", "", value[:200])
        for length in range(min(len(value), 30), 0, -1):
            if self._patterns[field].fullmatch(value[:length]):
                return not value[0].isalnum() or bool(_VALUE_ENDS.match(value, length))
        return False

    def _cell_objects(self, column: str, cell: str, row: str, context: str) -> bool:
        if self.is_label("blocker_label", column.rstrip("?")):
            return self.is_word("yes", cell)
        if self.is_label("blocker_label", cell):  # a rating of the row
            return self.objects(cell, row.replace(cell, "", 1))
        if self.objects(column, cell, context, in_table=True):
            return True
        is_fixed = clauses.says("fixed", row, self._patterns)
        return clauses.objects(cell, self._patterns, Signs.REFUSAL if is_fixed else Signs.STATED)
