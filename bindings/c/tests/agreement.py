"""Holds the header to the first release's, the wrappers to the header, and csharp/ to what Unity asks of a package."""

# It needs no more than Python itself, and so is not for pytest.
# ruff: noqa: PT009

import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADER, FIRST_HEADER = ROOT / "include/loci.h", ROOT.parents[1] / "tests/kept/c-1/loci.h"
PACKAGE = ROOT / "csharp"


def output(*words: object) -> list[str]:
    return subprocess.run([*map(str, words)], stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def code(header: Path) -> str:
    return re.sub(r"//.*", "", header.read_text())


def structs(header: Path) -> dict[str, list[str]]:
    found = re.findall(r"typedef struct (\w+) \{(.*?)\}", code(header), re.DOTALL)
    return {name: re.findall(r"(\w+)(?:\[\w+\])?;", body) for name, body in found}


def evaluated(header: Path, expressions: list[str]) -> dict[str, str]:
    """What gcc makes of each with a header."""
    prints = "".join(f'printf("%lld\\n", (long long)({expression}));' for expression in expressions)
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "print.c"), Path(folder, "print")
        source.write_text(f'#include <stdio.h>\n#include "{header}"\nint main(void) {{ {prints} }}\n')
        output("gcc", source, "-o", program)
        return dict(zip(expressions, output(program), strict=True))


def described(*defines: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        program, flags = Path(folder, "describe.exe"), [f"-define:{name}" for name in defines]
        output("mcs", "-langversion:7.2", *flags, *PACKAGE.glob("*.cs"), ROOT / "tests/Describe.cs", f"-out:{program}")
        return output("mono", program)


class Header(unittest.TestCase):
    def test_it_has_the_first_release_s_sizes_offsets_and_numbers(self) -> None:
        old = structs(FIRST_HEADER)
        facts = [f"sizeof({name})" for name in old]
        facts += [f"offsetof({name}, {field})" for name in old for field in old[name] if field != "reserved"]
        facts += re.findall(r"(?:#define| ) (LOCI_(?!ABI_)\w+) ", code(FIRST_HEADER))
        self.assertGreater(len(facts), 200)
        self.assertEqual(evaluated(HEADER, facts), evaluated(FIRST_HEADER, facts))

    def test_it_has_the_first_release_s_functions(self) -> None:
        old, new = (
            set(re.findall(r"\w+ \*?loci_\w+\(.*?\);", " ".join(code(it).split()))) for it in (FIRST_HEADER, HEADER)
        )
        self.assertEqual((len(old) > 40, old - new), (True, set()))

    def test_both_wrappers_use_every_function(self) -> None:
        functions = set(re.findall(r"\b(loci_\w+)\(", code(HEADER)))
        csharp = [path for path in PACKAGE.glob("*.cs") if path.name != "Native.cs"]
        for wrapper, apart in ([ROOT / "include/loci.hpp"], {"loci_abi_version"}), (csharp, set()):
            self.assertEqual(functions - set(re.findall(r"loci_\w+", "".join(map(code, wrapper)))), apart)

    def test_each_struct_has_its_size_in_c_sharp(self) -> None:
        sizes = dict(line.split() for line in described("UNITY_EDITOR")[1:])
        # These are a list and no more.
        sizes |= {"LociPlots": sizes["LociList"], "LociHistory": sizes["LociList"]}
        wanted = evaluated(HEADER, [f"sizeof({name})" for name in structs(HEADER)])
        self.assertEqual({f"sizeof({name})": sizes.get(name) for name in structs(HEADER)}, wanted)


class UnityPackage(unittest.TestCase):
    def test_the_manifest_and_the_assembly_definition(self) -> None:
        manifest, assembly = (json.loads((PACKAGE / it).read_text()) for it in ("package.json", "GeniusLoci.asmdef"))
        self.assertRegex(manifest["name"], r"^[a-z]+(\.[a-z0-9_-]+){2,}$")
        self.assertRegex(manifest["unity"], r"^\d{4}\.\d$")
        self.assertIn(f'\nversion = "{manifest["version"]}"\n', (ROOT / "Cargo.toml").read_text())
        self.assertEqual((assembly["name"], assembly["autoReferenced"]), ("GeniusLoci", True))

    def test_every_file_has_a_meta_file_with_a_guid_of_its_own(self) -> None:
        metas = set(PACKAGE.rglob("*.meta"))
        self.assertEqual({Path(f"{path}.meta") for path in PACKAGE.rglob("*") if path not in metas}, metas)
        guids = {it for meta in metas for it in re.findall(r"(?m)^guid: ([0-9a-f]{32})$", meta.read_text())}
        self.assertEqual(len(guids), len(metas))

    def test_only_a_player_is_linked_statically(self) -> None:
        self.assertEqual(described("UNITY_EDITOR", "UNITY_IOS", "LOCI_STATIC")[0], "loci")
        self.assertEqual([described(it)[0] for it in ("LOCI_STATIC", "UNITY_IOS")], ["__Internal"] * 2)


if __name__ == "__main__":
    unittest.main()
