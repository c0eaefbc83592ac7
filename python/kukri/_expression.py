"""Translates an expression in Python's syntax to the library's C++. None of its text is evaluated or copied."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum

import numpy as np

from kukri import _core


class Kind(Enum):
    NUMBER = "a number"
    ARRAY = "an array"
    CONDITION = "a comparison"


@dataclass(frozen=True)
class Code:
    text: str
    kind: Kind


_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_LOGIC = {ast.And: "&&", ast.BitAnd: "&&", ast.Or: "||", ast.BitOr: "||"}
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "==", ast.NotEq: "!=", ast.GtE: ">=", ast.Gt: ">"}
_UNARY = "abs round square exp log sqrt rsqrt tanh erf sin cos relu gelu gelu_tanh silu sigmoid"
# Each with its name in C++ and its number of arguments.
_FUNCTIONS = {
    **{name: (name.title().replace("_", ""), 1) for name in _UNARY.split()},
    **{"max": ("Max", 2), "maximum": ("Max", 2), "min": ("Min", 2), "minimum": ("Min", 2), "pow": ("Pow", 2)},
    **{"leaky_relu": ("LeakyRelu", 2), "clamp": ("Clamp", 3), "where": ("Select", 3)},
}
_MOST_NODES = 300


class Expression:
    """`names` are the arrays in the order in which they are written, `operands` those of any product, and `terms` the
    others. `code` reads the terms as t0, t1 and so on."""

    def __init__(self, text: str, numbers: Collection[str]) -> None:
        self.numbers = list(numbers)
        self.operands: list[str] = []
        self.transposed = False
        self.terms: list[str] = []
        self._places: dict[str, tuple[int, int]] = {}
        try:
            tree = ast.parse(f"({text}\n)", mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise ValueError(f"fuse: expression is not valid: {getattr(error, 'msg', error)}") from None
        if sum(isinstance(node, ast.expr) for node in ast.walk(tree)) > _MOST_NODES:
            raise ValueError(f"fuse: expression has over {_MOST_NODES} parts")
        self.code = self._as(Kind.ARRAY, tree)
        self.names = sorted(self.operands + self.terms, key=self._places.__getitem__)
        if unused := [name for name in self.numbers if name not in self._places]:
            raise ValueError(f"fuse: expression does not use the number {unused[0]!r}")
        if both := set(self.operands) & set(self.terms + self.numbers):
            raise ValueError(f"fuse: expression uses {min(both)} in its product and elsewhere; give it two names")
        if max(len(self.terms), len(self.numbers)) > _core.most_fused_terms:
            raise ValueError(f"fuse: expression has over {_core.most_fused_terms} arrays, or as many named numbers")

    @staticmethod
    def _refusal(node: ast.expr, reason: str) -> ValueError:
        return ValueError(f"fuse: expression has {ast.unparse(node)!r}, {reason}")

    def _as(self, kind: Kind, node: ast.expr) -> str:
        code = self._translate(node)
        if code.kind is not kind:
            raise self._refusal(node, f"which is {code.kind.value}, where it needs {kind.value}")
        return code.text

    def _values(self, nodes: list[ast.expr]) -> tuple[list[str], Kind]:
        """Arrays or numbers, and the kind of their result."""
        codes = [self._translate(node) for node in nodes]
        for node, code in zip(nodes, codes, strict=True):
            if code.kind is Kind.CONDITION:
                raise self._refusal(node, "which only where() can take")
        return [code.text for code in codes], Kind.ARRAY if any(c.kind is Kind.ARRAY for c in codes) else Kind.NUMBER

    def _arrays(self, whole: ast.expr, nodes: list[ast.expr]) -> list[str]:
        texts, kind = self._values(nodes)
        if kind is Kind.NUMBER:
            raise self._refusal(whole, "which is of numbers alone; pass its value as a number")
        return texts

    def _name(self, node: ast.Name) -> str:
        if not re.fullmatch("[a-z][a-z0-9_]*", node.id) or node.id in ("target", "chip"):
            raise self._refusal(node, "but a name is snake_case, and neither target nor chip")
        place = node.lineno, node.col_offset
        self._places[node.id] = min(place, self._places.get(node.id, place))
        return node.id

    def _translate(self, node: ast.expr) -> Code:
        match node:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                if value > float(np.finfo(np.float32).max):
                    raise self._refusal(node, "which is beyond float32")
                return Code(f"{float(np.float32(value)).hex()}F", Kind.NUMBER)
            case ast.Name() if self._name(node) in self.numbers:
                return Code(f"terms.numbers[{self.numbers.index(node.id)}]", Kind.NUMBER)
            case ast.Name():
                self.terms += [] if node.id in self.terms else [node.id]
                return Code(f"t{self.terms.index(node.id)}", Kind.ARRAY)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                (text,), kind = self._values([operand])
                return Code(f"(-{text})" if isinstance(sign, ast.USub) else text, kind)
            case ast.UnaryOp(_, operand):
                return Code(f"(!{self._as(Kind.CONDITION, operand)})", Kind.CONDITION)
            case ast.BinOp(op=ast.MatMult()):
                return self._product(node)
            case ast.BinOp(left, ast.Pow(), ast.Constant(value=2)):
                return Code(f"Square({self._arrays(node, [left])[0]})", Kind.ARRAY)
            case ast.BinOp(left, ast.Pow(), right):
                return self._call(node, "pow", [left, right])
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                (a, b), kind = self._values([left, right])
                return Code(f"({a} {_ARITHMETIC[type(op)]} {b})", kind)
            case ast.BinOp(left, op, right) if type(op) in _LOGIC:
                return self._logic(_LOGIC[type(op)], [left, right])
            case ast.BoolOp(joint, values):
                return self._logic(_LOGIC[type(joint)], values)
            case ast.Compare(left, [relation], [right]) if type(relation) in _RELATIONS:
                a, b = self._arrays(node, [left, right])
                return Code(f"({a} {_RELATIONS[type(relation)]} {b})", Kind.CONDITION)
            case ast.IfExp(test, body, orelse):
                return self._call(node, "where", [test, body, orelse])
            case ast.Call(ast.Name(id=name), args, []):
                return self._call(node, name, args)
        raise self._refusal(node, "which is not arithmetic, one comparison, or a function with plain arguments")

    def _logic(self, symbol: str, nodes: list[ast.expr]) -> Code:
        return Code(f"({f' {symbol} '.join(self._as(Kind.CONDITION, node) for node in nodes)})", Kind.CONDITION)

    def _call(self, node: ast.expr, name: str, args: list[ast.expr]) -> Code:
        if name not in _FUNCTIONS:
            raise self._refusal(node, f"but the functions are {', '.join(_FUNCTIONS)}")
        function, count = _FUNCTIONS[name]
        if len(args) != count:
            raise self._refusal(node, f"but {name} takes {count} argument{'s' * (count > 1)}")
        if name == "where":
            texts = [self._as(Kind.CONDITION, args[0]), *self._values(args[1:])[0]]
        elif name == "leaky_relu":
            texts = [self._as(Kind.ARRAY, args[0]), self._as(Kind.NUMBER, args[1])]
        elif name == "clamp":
            texts = [self._as(Kind.ARRAY, args[0]), *self._values(args[1:])[0]]
        else:
            texts = self._arrays(node, args)
        return Code(f"{function}({', '.join(texts)})", Kind.ARRAY)

    def _product(self, node: ast.BinOp) -> Code:
        match node.left, node.right:
            case (ast.Name() as x, (ast.Name() as w) | ast.Attribute(ast.Name() as w, "T")) if x.id != w.id:
                product = [self._name(x), self._name(w)], node.right is not w
                if self.operands and product != (self.operands, self.transposed):
                    raise self._refusal(node, "which is a second product")
                self.operands, self.transposed = product
                return Code("Product<0>{}", Kind.ARRAY)
        raise self._refusal(node, "but a product is x @ w or x @ w.T, of two names")
