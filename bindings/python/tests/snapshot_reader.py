"""A reader of snapshots that shares no code with the engine. Its records are those of docs/snapshot-format.md."""

import itertools
import re
import struct
from collections import deque
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import Any

import lz4.block
import xxhash
from conftest import code_blocks

NUMBERS = {"u8": "B", "u16": "H", "u32": "I", "u64": "Q", "i8": "b", "i64": "q", "f32": "f", "f64": "d"}


def short(lane: BytesIO) -> int:
    first = lane.read(1)
    length = (first[0] & -first[0]).bit_length()
    return int.from_bytes(first + lane.read(length - 1) if length else lane.read(8), "little") >> length


def moved(start: int, difference: int) -> int:
    return (start + ((difference >> 1) ^ -(difference & 1)) + 2**63) % 2**64 - 2**63


def slot(bits: int) -> int:
    return bits * 0x9E3779B97F4A7C15 % 2**64 >> 57


class Lanes:
    """A batch of shards."""

    def __init__(self, forms: BytesIO, values: BytesIO, noise: BytesIO) -> None:
        self.forms, self.values, self.noise = forms, values, noise
        self.shard, self.numbers, self.times, self.latest = 0, [0.0] * 128, [2**63 - 1] + [0] * 127, 0

    def number(self, form: str) -> float:
        if form in "Bbf":
            return number(self.noise if form == "f" else self.forms, form)
        if form in "HIQ":
            return short(self.values if form == "Q" else self.forms)
        return self.time() if form == "q" else self.fraction()

    def time(self) -> int:
        code = short(self.noise)
        if code != 1 and code < 128:
            return self.times[code]
        self.latest = moved(self.latest, short(self.noise) if code == 1 else code - 128)
        self.times[max(slot(self.latest), 2)] = self.latest
        return self.latest

    def fraction(self) -> float:
        code = number(self.values, "B")
        if code != 127:
            return float(code) if code < 127 else self.numbers[code - 128]
        bits = self.noise.read(8)
        value = self.numbers[slot(int.from_bytes(bits, "little"))] = struct.unpack("<d", bits)[0]
        return value

    def id(self) -> dict:
        code = short(self.values)
        shard, native = (self.shard, code - 1) if code else (short(self.forms), short(self.forms))
        return {"shard": shard, "native": native}

    def diary(self) -> list[dict]:
        stays, resident, end, ends = [], 0, 0, [0] * 64
        for _ in range(short(self.forms)):
            code = short(self.noise)
            resident = moved(resident, code - 1) if code else resident
            actor = {"shard": self.shard, "native": resident} if code else self.id()
            area, activity = {"shard": self.shard, "native": short(self.noise)}, short(self.noise)
            end = moved(end, short(self.noise))
            start, ends[actor["native"] % 64] = moved(ends[actor["native"] % 64], short(self.noise)), end
            activity = activity - 1 if activity else None
            stays.append({"actor": actor, "area": area, "activity": activity, "from": start, "lasted": end - start})
        return stays


Source = BytesIO | Lanes
Read = Callable[[Source], Any]


def number(source: Source, form: str) -> float:
    if isinstance(source, Lanes):
        return source.number(form)
    return struct.unpack(f"<{form}", source.read(struct.calcsize(form)))[0]


def length(source: Source) -> int:
    return number(source, "I" if isinstance(source, Lanes) else "Q")


def case_of(source: Source) -> int:
    return number(source, "B" if isinstance(source, Lanes) else "I")


def text_of(source: Source) -> str:
    return (source.forms if isinstance(source, Lanes) else source).read(length(source)).decode()


def truth(source: Source) -> bool:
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
        self.types |= {"bool": truth, "text": text_of}
        self.unused = set()
        while self.tokens:
            name = self.tokens.popleft()
            assert self.takes("="), name
            self.types[name] = self.type()
            self.unused.add(name)

    def read(self, name: str, source: Source) -> object:
        self.unused -= {name, "Stay"} if name == "Diary" else {name}
        if isinstance(source, Lanes) and name in ("Id", "Diary"):
            return source.id() if name == "Id" else source.diary()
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
                return lambda source: [item(source) for _ in range(count or length(source))]
            case "(":
                items = [self.type() for _ in self.until(")")]
                return lambda source: tuple(item(source) for item in items)
            case "{":
                fields = self.members()
                return lambda source: {name: field(source) for name, field in fields.items()}
            case "choice":
                assert self.takes("{")
                cases = list(self.members().items())
                return lambda source: next((case, read(source)) for case, read in [cases[case_of(source)]])
            case name:
                return lambda source: self.read(name, source)


class Snapshot:
    def __init__(self, schema: Schema, data: bytes) -> None:
        file = BytesIO(data)
        assert (file.read(8), number(file, "I")) == (b"LOCISNAP", schema.version)

        positions = itertools.count()

        def chunk() -> BytesIO:
            stored, unpacked, checksum = struct.unpack("<IIQ", file.read(16))
            block = file.read(stored)
            assert xxhash.xxh3_64_intdigest(block, seed=next(positions)) == checksum
            return BytesIO(lz4.block.decompress(block, uncompressed_size=unpacked) if unpacked else b"")

        def record(name: str) -> dict | list:
            source = chunk()
            read = schema.read(name, source)
            assert not source.read(), f"{name} has bytes left over"
            assert name != "World" or xxhash.xxh3_64_intdigest(source.getvalue()) == self.header["content_hash"]
            return read

        self.header = record("Header")
        self.world, self.glossary, self.gazetteer = record("World"), record("Glossary"), record("Gazetteer")
        self.shards = [record("Shard") for _ in self.gazetteer["settlements"]] if schema.version == 1 else []
        for size in record("Batches") if schema.version > 1 else []:
            lanes = Lanes(chunk(), chunk(), chunk())
            for _ in range(size):
                lanes.shard = len(self.shards)
                self.shards.append(schema.read("Shard", lanes))
            assert not any(lane.read() for lane in (lanes.forms, lanes.values, lanes.noise)), "a lane has more"
        assert len(self.shards) == len(self.gazetteer["settlements"])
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
            if case == "Toward":
                name, value = f"{name}({self.name(**value['other'])})", value["number"]
            if saved["since"] is not None and drifts[saved["prop"]]:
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
