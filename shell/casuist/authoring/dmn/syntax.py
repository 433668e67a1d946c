"""Parses FEEL tokens into syntax trees: expressions, and the unary tests of input cells."""

from dataclasses import dataclass

from casuist.authoring.dmn.feel import LITERAL_KINDS, FeelEntry, Token
from casuist.diagnostics import CasuistError, create_error
from casuist.i18n import _

COMPARATORS = ("<", "<=", "=", "!=", ">=", ">")
_BINDING_POWERS = {"or": 1, "and": 2, "+": 4, "-": 4, "*": 5, "/": 5, "**": 6}
_BINDING_POWERS |= dict.fromkeys((*COMPARATORS, "between", "in"), 3)
_ARITHMETIC_POWER, _NEGATION_POWER = 3, 6
"""The binding powers that an arithmetic operand, and the operand of a unary minus, must exceed."""
_RANGE_STARTS, _RANGE_ENDS = {"[": ">=", "(": ">", "]": ">"}, {"]": "<=", ")": "<", "[": "<"}
_END = Token("end", "")


@dataclass(frozen=True)
class Node:
    kind: str
    """A token's kind, `negate`, `call`, or `test` for a comparison without its left side."""
    text: str = ""
    parts: tuple["Node", ...] = ()


UnaryTest = tuple[Node, ...]
"""One `test` node, or two for a range, which must both hold."""


def parse_expression(entry: FeelEntry) -> Node:
    parser = _Parser(entry)
    node = Node("null") if entry.is_blank else parser.parse_expression()
    parser.check_end()
    return node


def parse_tests(entry: FeelEntry) -> tuple[bool, list[UnaryTest]]:
    """Return whether the input cell `entry` is negated, and its alternatives."""
    parser = _Parser(entry)
    if is_negated := parser.accept("not"):
        parser.expect("(")
    tests = parser.parse_tests(*([")"] if is_negated else []))
    parser.check_end()
    return is_negated, tests


class _Parser:
    def __init__(self, entry: FeelEntry) -> None:
        self._entry, self._index = entry, 0

    def _peek(self, offset: int = 0) -> Token:
        tokens, index = self._entry.tokens, self._index + offset
        return tokens[index] if index < len(tokens) else _END

    def accept(self, kind: str) -> bool:
        is_next = self._peek().kind == kind
        self._index += is_next
        return is_next

    def expect(self, *kinds: str) -> Token:
        if (token := self._peek()).kind not in kinds:
            raise self._create_error()
        self._index += 1
        return token

    def check_end(self) -> None:
        self.expect(_END.kind)

    def _create_error(self) -> CasuistError:
        token, element = self._peek(), self._entry.element
        if token.kind in ("[", ".."):
            return element.reject(_("a list or a range as a value"))
        if token is _END:
            return create_error(_("this expression is incomplete"), element.place)
        return create_error(_("{word} does not belong here", word=token.text), element.place)

    def parse_expression(self, min_power: int = 0) -> Node:
        node = self._parse_operand()
        while (power := _BINDING_POWERS.get(operator := self._peek().kind, 0)) > min_power:
            self._index += 1
            if operator == "between":
                low = self.parse_expression(power)
                self.expect("and")
                ends = _create_test(">=", low), _create_test("<=", self.parse_expression(power))
                node = _apply_tests(node, [ends])
            elif operator == "in":
                node = _apply_tests(node, self._parse_membership())
            else:
                node = Node(operator, parts=(node, self.parse_expression(power)))
        return node

    def _parse_operand(self) -> Node:
        token = self.expect(*LITERAL_KINDS, "null", "name", "function", "not", "if", "-", "(")
        match token.kind:
            case "-":
                return Node("negate", parts=(self.parse_expression(_NEGATION_POWER),))
            case "if":
                parts = [self.parse_expression()]
                for keyword in ("then", "else"):
                    self.expect(keyword)
                    parts.append(self.parse_expression())
                return Node("if", parts=tuple(parts))
            case "function":
                return Node("call", token.text, self._parse_arguments())
            case "not" | "(":
                if token.kind == "not":
                    self.expect("(")
                inner = self.parse_expression()
                self.expect(")")
                return inner if token.kind == "(" else Node("not", parts=(inner,))
        return Node(token.kind, token.text)

    def _parse_arguments(self) -> tuple[Node, ...]:
        self.expect("(")
        arguments: list[Node] = []
        while not self.accept(")"):
            if arguments:
                self.expect(",")
            key = self._peek().text if self._peek().kind == "key" else None
            self.accept("key")
            value = self.parse_expression()
            arguments.append(value if key is None else Node("key", key, (value,)))
        return tuple(arguments)

    def _parse_membership(self) -> list[UnaryTest]:
        """Parse what follows `in`: one test, or a list of them in either kind of bracket."""
        if self._is_range() or self._peek().kind not in ("(", "["):
            return [self._parse_test()]
        return self.parse_tests(")" if self.expect("(", "[").kind == "(" else "]")

    def parse_tests(self, *closing: str) -> list[UnaryTest]:
        tests = [self._parse_test()]
        while self.accept(","):
            tests.append(self._parse_test())
        if closing:
            self.expect(*closing)
        return tests

    def _parse_test(self) -> UnaryTest:
        if self._is_range():
            start = _RANGE_STARTS[self.expect(*_RANGE_STARTS).kind]
            low = self.parse_expression(_ARITHMETIC_POWER)
            self.expect("..")
            high = self.parse_expression(_ARITHMETIC_POWER)
            end = _RANGE_ENDS[self.expect(*_RANGE_ENDS).kind]
            return _create_test(start, low), _create_test(end, high)
        sign = self.expect(*COMPARATORS).kind if self._peek().kind in COMPARATORS else "="
        return (_create_test(sign, self.parse_expression(_ARITHMETIC_POWER)),)

    def _is_range(self) -> bool:
        """Return whether the next token opens a bracket that directly contains `..`."""
        depth, offset = 0, 1
        while self._peek().kind in _RANGE_STARTS and depth >= 0:
            kind = self._peek(offset).kind
            if kind == _END.kind or (not depth and kind in ("..", ",")):
                return kind == ".."
            depth += (kind in ("(", "[")) - (kind in (")", "]"))
            offset += 1
        return False


def _create_test(sign: str, operand: Node) -> Node:
    return Node("test", sign, (operand,))


def _apply_tests(subject: Node, tests: list[UnaryTest]) -> Node:
    """Return the condition that `subject` meets one of `tests`."""

    def join_nodes(operator: str, nodes: list[Node]) -> Node:
        return nodes[0] if len(nodes) == 1 else Node(operator, parts=tuple(nodes))

    alternatives = ([Node(end.text, parts=(subject, *end.parts)) for end in test] for test in tests)
    return join_nodes("or", [join_nodes("and", ends) for ends in alternatives])
