"""Drives `tilec lsp` as an editor would. Only `part.tile` is ever on the disk."""

import unittest
from pathlib import Path
from urllib.parse import unquote, urlparse

from lsp_client import Client, Refused

SOURCE = """\
struct Size { rows: i32 }

/// Twice `x`.
fn double<const N: i32>(x: Tile<f32, { [N] }>) -> Tile<f32, { [N] }> { x + x }

#[entry(preconditions = (rows > 0,))]
#[instance(BLOCK = 64)]
fn scale<const BLOCK: i32>(out: &mut Tensor<f32, { [BLOCK] }>, rows: i32) {
    /* 🙂é */ let tile = out.load();
    let size = Size { rows };
    let counts = iota::<i32>(shape![8]);
    println!("{rows} {} {}", size.rows, counts);
    out.store(double(tile));
}
"""


class ServerTest(unittest.TestCase):
    def setUp(self):
        self.client = Client("tilec")
        self.file = self.client.open(Path("kernel.tile"), SOURCE)
        self.assertEqual(self.file.diagnostics(), [])

    def tearDown(self):
        self.assertEqual(self.client.stop(), 0)

    def ask(self, method, text, **more):
        return self.file.ask(method, self.file.text.index(text), **more)

    def type_in(self, text, method):
        """Types a new line into `scale`, and asks at its end."""
        self.file.replace(SOURCE)
        at = SOURCE.index("    println")
        self.file.edit(at, at, text + "\n")
        return self.file.ask(method, at + len(text))

    def completions(self, text):
        return {item["label"] for item in self.type_in(text, "completion")["items"]}

    def renamed(self, text, name):
        return self.file.after(self.ask("rename", text, newName=name))

    def test_positions_count_utf16_units(self):
        at = SOURCE.index("load")
        (found,) = self.file.edit(at, at + 4, "lod")
        self.assertEqual(found["range"]["start"], {"line": 8, "character": 29})
        (action,) = self.file.ask("codeAction", at, at)
        self.assertEqual(self.file.after(action["edit"]), SOURCE)

    def test_byte_order_mark_and_crlf(self):
        (found,) = self.file.replace(
            "\ufeff" + SOURCE.replace("\n", "\r\n").replace("x + x", "x + y")
        )
        self.assertEqual(found["range"]["start"], {"line": 3, "character": 75})

    def test_hover(self):
        for text, expected in [
            ("tile))", "tile: Tile<f32, [BLOCK]>"),
            ("counts)", "8 elements, 32 bytes"),
            ("double(tile", "Here it gives `Tile<f32, [BLOCK]>`.\n\nTwice `x`."),
            ("load()", "This block's piece."),
            ("BLOCK] }", "const BLOCK: i32"),
        ]:
            self.assertIn(expected, self.ask("hover", text)["contents"]["value"])
        self.assertIsNone(self.ask("hover", "let size"))

    def test_inlay_hints(self):
        labels = [hint["label"] for hint in self.file.ask("inlayHint", 0, len(SOURCE))]
        self.assertEqual(labels, [": Tile<f32, [BLOCK]>", ": Size", ": Tile<i32, [8]>"])

    def test_definition_in_the_library(self):
        target = self.ask("definition", "load()")
        path = Path(unquote(urlparse(target["uri"]).path))
        text = path.read_text()
        self.assertIn("pub fn load(", text.splitlines()[target["range"]["start"]["line"]])
        library = self.client.open(path, text)
        self.assertEqual(library.diagnostics(), [])
        self.assertIn("struct Tile", library.ask("hover", text.index("Tile<"))["contents"]["value"])

    def test_references(self):
        found = self.ask("references", "BLOCK: i32", context={"includeDeclaration": False})
        self.assertEqual([each["range"]["start"]["line"] for each in found], [6, 7])

    def test_rename(self):
        self.assertEqual(self.renamed("double<", "twice"), SOURCE.replace("double", "twice"))
        parameter = self.renamed("rows: i32)", "n")
        for text in ["(n > 0,)", "n: i32)", "Size { rows: n }", '"{n} {} {}", size.rows']:
            self.assertIn(text, parameter)
        field = self.renamed("rows: i32 }", "height")
        for text in [
            "Size { height: i32 }",
            "Size { height: rows }",
            '"{rows} {} {}", size.height',
        ]:
            self.assertIn(text, field)
        for text, name in [
            ("load()", "get"),
            ("tile =", "size"),
            ("tile =", "fn"),
            ("double<", "scale"),
        ]:
            self.assertRaises(Refused, self.renamed, text, name)

    def test_completion_of_half_typed_code(self):
        self.assertLessEqual({"reshape", "sum", "exp"}, self.completions("let t = exp(tile."))
        self.assertNotIn("transpose", self.completions("tile."))
        self.assertIn("store", self.completions("out.st"))
        self.assertIn("rows", self.completions("let r = 1 + size."))
        self.assertEqual({"Enabled", "Disabled", "Mode"}, self.completions("exp2(tile, ftz::"))
        self.assertIn("INFINITY", self.completions("f32::"))
        self.assertLessEqual({"tile", "true", "tanh"}, self.completions("let u = t"))
        self.assertNotIn("x", self.completions("let u = "))

    def test_signature_help(self):
        for text, name, active in [("mma(tile, [1, 2], ", "mma", 2), ("out.store(", "store", 1)]:
            found = self.type_in(text, "signatureHelp")
            self.assertTrue(found["signatures"][0]["label"].startswith(f"fn {name}("))
            self.assertEqual(found["activeParameter"], active)

    def test_rust_file(self):
        text = "fn main() {}\n#[cutile::module]\nmod kernels {\n    pub fn f() -> i32 { true }\n}\n"
        rust = self.client.open(Path("main.rs"), text)
        self.assertEqual([each["code"] for each in rust.diagnostics()], ["E0201"])
        (module,) = rust.ask("documentSymbol", 0)
        self.assertEqual((module["name"], module["children"][0]["name"]), ("kernels", "f"))

    def test_imported_files(self):
        saved = "pub const N: i32 = super::BASE;\n"
        Path("part.tile").write_text(saved)
        part = self.client.open(Path("part.tile"), saved)
        self.file.replace("mod part;\nconst BASE: i32 = 1;\npub const M: i32 = part::N;\n")
        self.assertEqual(part.diagnostics(), [])
        self.assertEqual(len(self.ask("rename", "BASE", newName="FIRST")["changes"]), 2)
        part.replace("pub const OTHER: i32 = super::BASE;\n")
        self.assertEqual([each["code"] for each in self.file.diagnostics()], ["E0101"])
        part.close()
        self.assertEqual(self.file.diagnostics(), [])

    def test_places_that_do_not_exist(self):
        for line, character in [(1000, 0), (0, 1000), (-1, -1)]:
            position = {"line": line, "character": character}
            self.assertIsNone(self.file.ask("hover", 0, position=position))
        self.assertRaises(Refused, self.client.request, "textDocument/hover", {})
        self.assertRaises(Refused, self.client.request, "textDocument/unheardOf", {})


unittest.main()
