"""A reader of snapshots that shares no code with the engine. Its records are those of docs/snapshot-format.md."""

import re
import struct
from collections import deque
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import Any

import lz4.block
import xxhash
from conftest import code_blocks

Read = Callable[[BytesIO], Any]

NUMBERS = {"u8": "B", "u16": "H", "u32": "I", "u64": "Q", "i8": "b", "i64": "q", "f32": "f", "f64": "d"}


class ShortNumbers(BytesIO):
    """A shard of format 2, whose whole numbers are of variable length."""


def number(source: BytesIO, form: str) -> int:
    if isinstance(source, ShortNumbers) and form in "HIQq":
        first = number(source, "B")
        whole = first if first < 251 else int.from_bytes(source.read(2 << (first - 251)), "little")
        return (whole >> 1) ^ -(whole & 1) if form == "q" else whole
    return struct.unpack(f"<{form}", source.read(struct.calcsize(form)))[0]


def truth(source: BytesIO) -> bool:
    return [False, True][number(source, "B")]


class Schema:
    """A function for each of the page's types. A record is read as a dict, and a choice as its case and its value."""

    def __init__(self, version: int = 2) -> None:
        self.version, text = version, "".join(code_blocks("snapshot-format.md", "schema"))
        if version == 1:
            text = re.sub("(?m)^.*since 2$", "", text) + "".join(code_blocks("snapshot-format.md", "schema-1"))
        self.tokens = deque(re.findall(r"\w+|\S", re.sub("#.*", "", text)))
        self.types: dict[str, Read] = {
            name: lambda source, form=form: number(source, form) for name, form in NUMBERS.items()
        }
        self.types |= {"bool": truth, "text": lambda source: source.read(number(source, "Q")).decode()}
        self.unused = set()
        while self.tokens:
            name = self.tokens.popleft()
            assert self.takes("="), name
            self.types[name] = self.type()
            self.unused.add(name)

    def read(self, name: str, source: BytesIO) -> object:
        self.unused.discard(name)
        return self.types[name](source)

    def takes(self, token: str) -> bool:
        return bool(self.tokens and self.tokens[0] == token and self.tokens.popleft())

    def until(self, close: str) -> Iterator[None]:
        while not self.takes(close):
            yield
            self.takes(",")

    def members(self) -> dict[str, Read]:
        return {self.tokens.popleft(): self.type() if self.takes(":") else lambda _: None for _ in self.until("}")}

    def type(self) -> Read:
        plain = self.plain_type()
        return (lambda source: plain(source) if truth(source) else None) if self.takes("?") else plain

    def plain_type(self) -> Read:
        match self.tokens.popleft():
            case "[":
                item, count = self.type(), int(self.tokens.popleft()) if self.takes(";") else None
                assert self.takes("]")
                return lambda source: [item(source) for _ in range(count or number(source, "Q"))]
            case "(":
                items = [self.type() for _ in self.until(")")]
                return lambda source: tuple(item(source) for item in items)
            case "{":
                fields = self.members()
                return lambda source: {name: field(source) for name, field in fields.items()}
            case "choice":
                assert self.takes("{")
                cases = list(self.members().items())
                return lambda source: next((case, read(source)) for case, read in [cases[number(source, "I")]])
            case name:
                return lambda source: self.read(name, source)


class Snapshot:
    def __init__(self, schema: Schema, data: bytes) -> None:
        file = BytesIO(data)
        assert (file.read(8), number(file, "I")) == (b"LOCISNAP", schema.version)

        def chunk(position: int, name: str) -> dict:
            stored, unpacked, checksum = struct.unpack("<IIQ", file.read(16))
            block = file.read(stored)
            assert xxhash.xxh3_64_intdigest(block, seed=position) == checksum
            kind = ShortNumbers if name == "Shard" and schema.version > 1 else BytesIO
            source = kind(lz4.block.decompress(block, uncompressed_size=unpacked))
            record = schema.read(name, source)
            assert source.tell() == unpacked, f"{name} has bytes left over"
            assert name != "World" or xxhash.xxh3_64_intdigest(source.getvalue()) == self.header["content_hash"]
            return record

        self.header = chunk(0, "Header")
        self.world, self.glossary, self.gazetteer = chunk(1, "World"), chunk(2, "Glossary"), chunk(3, "Gazetteer")
        self.shards = [chunk(4 + nth, "Shard") for nth in range(len(self.gazetteer["settlements"]))]
        assert not file.read()

    def natives(self, shard: int) -> list[dict]:
        return self.gazetteer["designs"][self.gazetteer["settlements"][shard]["design"]]

    def name(self, shard: int, native: int) -> str:
        natives, prefix = self.natives(shard), self.gazetteer["settlements"][shard]["prefix"]
        if native < len(natives):
            return prefix + natives[native]["name"]
        settlements, outermost = self.gazetteer["settlements"], {"shard": shard, "native": 0}
        kept, serial = settlements[shard].get("labels", []), native - len(natives)
        taken = [number for it in settlements for area, number in it.get("labels", []) if area == outermost]
        later = outermost, max(taken, default=0) + serial - len(kept) + 1
        area, number = kept[serial] if serial < len(kept) else later
        return f"{self.name(**area)}/spawned-{number}"

    def played(self) -> list[dict]:
        return [shard for case, shard in self.shards if case == "Played"]

    def parties(self) -> list[dict]:
        return [it for shard in self.played() for it in [shard["present"], *(one["party"] for one in shard["inbox"])]]

    def things(self) -> dict[str, dict]:
        """Those to which something has happened."""
        return {self.name(**thing["id"]): thing for party in self.parties() for thing in party["things"]}

    def goods(self) -> dict[str, dict[str, int]]:
        """Of every area and thing that has not been removed."""
        stocks = {}
        for shard, (case, record) in enumerate(self.shards):
            stocks |= {self.name(shard, nth): dict(native["goods"]) for nth, native in enumerate(self.natives(shard))}
            if case == "Untouched":
                for (native, good), amount in zip(record["shelves"], record["stocks"], strict=True):
                    stocks[self.name(shard, native)][good] = amount
        stocks |= {self.name(**id): dict(held) for shard in self.played() for id, _, held in shard["rest"]["folded"]}
        for name, thing in self.things().items():
            stocks[name] = dict(thing["stocks"]) if thing["traded"] else stocks.get(name, {})
            if thing["place"][0] == "Gone":
                del stocks[name]
        goods = self.glossary["goods"]
        return {name: {goods[good]: count for good, count in held.items() if count} for name, held in stocks.items()}

    def props(self, thing: dict) -> dict[str, object]:
        """Those that play has written, in a settlement that is awake."""
        kind = thing["kind"]
        kind = self.natives(thing["id"]["shard"])[thing["id"]["native"]]["kind"] if kind is None else kind
        drifts, props = dict(self.glossary["kind_props"][kind]), {}
        for saved in thing["props"]:
            (case, value), name = saved["value"], self.glossary["props"][saved["prop"]][0]
            if saved["since"] is not None:
                change, least, most = drifts[saved["prop"]]
                value = min(max(value + change * (self.header["time"] - saved["since"]) / 3_600_000, least), most)
            if case == "Text":
                value = self.glossary["texts"][value]
            props[name] = self.name(**value) if case == "Thing" and value else value
        return props


def roll(thing: str, seed: int, prop: str) -> int:
    def mix(a: int, b: int) -> int:
        state = ((a << 23 | a >> 41) + b + 0x9E3779B97F4A7C15) % 2**64
        for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
            state = (state ^ state >> shift) * factor % 2**64
        return state ^ state >> 31

    def dice(name: str) -> int:
        first, _, rest = name.partition("/")
        own = xxhash.xxh3_64_intdigest(first.encode())
        return mix(own, dice(rest)) if rest else own

    return mix(mix(dice(thing), seed), xxhash.xxh3_64_intdigest(prop.encode()))
