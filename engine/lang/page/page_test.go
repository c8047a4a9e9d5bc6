package page_test

import (
	"testing"

	"github.com/plumbgate/plumbgate/engine/lang/page"
)

func FuzzLinesAndOffsetsStay(f *testing.F) {
	f.Add("---\na\n---\n<!-- <script> --><script lang='>'>\nb\n</script>")
	f.Add("<p :a=\"{b: c()}\" @d='e(\n)'>{{ f() }}</p><style>p { g: h() }</style>{#await i() then j}{:else if k()}{...l()}")
	f.Add("<%-- a --%><%= b\n-%><%# c %>")
	f.Add("@using A\n@inject B b\n@if (c) {\n<p>@d.E(\"f\")</p>\n} else { }\n@code {\nint g;\n}@* h *@@await i")
	f.Add("@code\n{\nint a;\n}")
	f.Fuzz(func(t *testing.T, text string) {
		for name, code := range map[string]string{"Scripts": page.Scripts(text), "Vue": page.Vue(text), "Svelte": page.Svelte(text), "Scriptlets": page.Scriptlets(text), "Razor": page.Razor(text)} {
			if len(code) != len(text) {
				t.Fatalf("%s gives %q", name, code)
			}
			for i := range len(code) {
				if (code[i] == '\n') != (text[i] == '\n') {
					t.Fatalf("%s moves a line: %q", name, code)
				}
			}
		}
	})
}
