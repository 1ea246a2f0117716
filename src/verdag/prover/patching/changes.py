"""Makes planned changes with libcst, which keeps every other byte of the file."""

import ast
import re
from collections.abc import Mapping, Sequence

import libcst as cst
from libcst.metadata import CodePosition, CodeRange, MetadataWrapper, PositionProvider

from verdag.prover.patching.plan import Change, HoldResult, Insert, Override, SetArgument
from verdag.prover.patching.source_file import CannotPatch
from verdag.prover.patching.style import WIDTH
from verdag.prover.patching.syntax import Position, end, start

_WIDEST = 120  # for a line that was longer than `WIDTH` already
_TIGHT = cst.AssignEqual(cst.SimpleWhitespace(""), cst.SimpleWhitespace(""))


def changed(source: bytes, changes: Sequence[Change]) -> bytes:
    try:
        module = cst.parse_module(source)
        if module.bytes != source:
            raise CannotPatch("its formatting could not be kept")
        writer = _Writer(module, MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider), changes)
        after = module.visit(writer).bytes
    except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError, UnicodeError):
        raise CannotPatch("its formatting could not be kept") from None
    if writer.pending:
        raise CannotPatch("the DAG is written on one line with other code")
    return after


class _Writer(cst.CSTTransformer):
    def __init__(self, module: cst.Module, ranges: Mapping[cst.CSTNode, CodeRange], changes: Sequence[Change]) -> None:
        super().__init__()
        self._module, self._ranges, self._lines = module, ranges, re.split(r"\r\n?|\n", module.code)
        self.pending = list(changes)

    def on_leave(self, original_node: cst.CSTNode, updated_node: cst.CSTNode) -> cst.CSTNode:  # type: ignore[override]
        if isinstance(original_node, cst.Module | cst.IndentedBlock):
            pairs = zip(original_node.body, updated_node.body, strict=True)  # type: ignore[attr-defined]
            return updated_node.with_changes(body=[each for pair in pairs for each in self._statements(*pair)])
        if isinstance(updated_node, cst.Call | cst.Name | cst.Attribute):
            return self._expression(self._ranges[original_node], updated_node)
        return updated_node

    def _statements(self, original: cst.BaseStatement, updated: cst.BaseStatement) -> list[cst.BaseStatement]:
        parts = original.body if isinstance(original, cst.SimpleStatementLine) else [original]
        starts = [self._position(self._ranges[each].start) for each in parts]
        result = [updated]
        for change in list(self.pending):
            match change:
                case HoldResult(statement, name) if [start(statement)] == starts:
                    assert isinstance(updated, cst.SimpleStatementLine)
                    value = cst.ensure_type(updated.body[0], cst.Return).value
                    assert value
                    held = updated.with_changes(body=[cst.Assign([cst.AssignTarget(cst.Name(name))], value)])
                    result = [held, cst.parse_statement(f"return {name}")]
                case Insert(code, beside, True, _) if start(beside) == starts[0]:
                    result[-1:] = _before(self._parsed(code), result[-1], keep_gap=isinstance(beside, ast.Return))
                case Insert(code, beside, False, blank_lines) if start(beside) in starts:
                    first, *rest = self._parsed(code)
                    result += [first.with_changes(leading_lines=[cst.EmptyLine(indent=False)] * blank_lines), *rest]
                case _:
                    continue
            self.pending.remove(change)
        return result

    def _expression(self, place: CodeRange, node: cst.BaseExpression) -> cst.BaseExpression:
        for change in list(self.pending):
            if isinstance(change, SetArgument | Override):
                target, name, value = change
                if (start(target), end(target)) == (self._position(place.start), self._position(place.end)):
                    self.pending.remove(change)
                    if isinstance(change, Override):
                        node = cst.Attribute(node, cst.Name("override"))
                    call = node if isinstance(node, cst.Call) else cst.Call(node)
                    node = self._wrapped(_with_argument(call, name, cst.parse_expression(value)), place)
        return node

    def _wrapped(self, call: cst.Call, place: CodeRange) -> cst.Call:
        """One argument on each line, if a call on one line has grown too long for it."""
        line = self._lines[place.start.line - 1]
        growth = len(self._module.code_for_node(call)) - (place.end.column - place.start.column)
        width = WIDTH if len(line) <= WIDTH else _WIDEST
        if place.start.line != place.end.line or len(line) + growth <= max(width, len(line)):
            return call
        outer = line[: len(line) - len(line.lstrip())]
        inner = _new_line(outer + self._module.default_indent)
        gaps = [*[inner] * (len(call.args) - 1), _new_line(outer)]
        pairs = zip(call.args, gaps, strict=True)
        arguments = [each.with_changes(comma=cst.Comma(whitespace_after=gap)) for each, gap in pairs]
        return call.with_changes(whitespace_before_args=inner, args=arguments)

    def _parsed(self, code: str) -> Sequence[cst.BaseStatement]:
        """Its line ends, and the indentation of its block, are those of the module that it is put into."""
        return cst.parse_module(f"{code}\n").body

    def _position(self, position: CodePosition) -> Position:
        return position.line, len(self._lines[position.line - 1][: position.column].encode())


def _before(new: Sequence[cst.BaseStatement], old: cst.BaseStatement, *, keep_gap: bool) -> list[cst.BaseStatement]:
    """A comment stays with its statement, and what sets that apart from the code above moves up."""
    leading: Sequence[cst.EmptyLine] = getattr(old, "leading_lines", ())
    gap = max((index + 1 for index, line in enumerate(leading) if not line.comment), default=0)
    if keep_gap:
        return [*new, old]
    return [new[0].with_changes(leading_lines=leading[:gap]), *new[1:], old.with_changes(leading_lines=leading[gap:])]


def _with_argument(call: cst.Call, name: str, value: cst.BaseExpression) -> cst.Call:
    for index, each in enumerate(call.args):
        if each.keyword and each.keyword.value == name:
            return call.with_changes(args=[*call.args[:index], each.with_changes(value=value), *call.args[index + 1 :]])
    new = cst.Arg(value, cst.Name(name), _TIGHT)
    if not call.args:
        return call.with_changes(args=[new])
    *others, last = call.args
    comma = last.comma if isinstance(last.comma, cst.Comma) else None
    closing = comma.whitespace_after if comma else last.whitespace_after_arg
    between = cst.ensure_type(others[-1].comma, cst.Comma).whitespace_after if others else call.whitespace_before_args
    gap: cst.BaseParenthesizableWhitespace = cst.SimpleWhitespace(" ")
    if isinstance(between, cst.SimpleWhitespace) and isinstance(closing, cst.ParenthesizedWhitespace):
        between = call.whitespace_before_args
    if isinstance(between, cst.ParenthesizedWhitespace):  # the last argument begins a line, so the new one does too
        gap = cst.ParenthesizedWhitespace(indent=between.indent, last_line=between.last_line)
        if isinstance(closing, cst.ParenthesizedWhitespace):  # a comment stays with the argument that it follows
            gap = gap.with_changes(first_line=closing.first_line)
            closing = closing.with_changes(first_line=cst.TrailingWhitespace())
    last = last.with_changes(comma=cst.Comma(whitespace_after=gap), whitespace_after_arg=cst.SimpleWhitespace(""))
    ending = {"comma": cst.Comma(whitespace_after=closing)} if comma else {"whitespace_after_arg": closing}
    return call.with_changes(args=[*others, last, new.with_changes(**ending)])


def _new_line(indentation: str) -> cst.ParenthesizedWhitespace:
    return cst.ParenthesizedWhitespace(indent=False, last_line=cst.SimpleWhitespace(indentation))
