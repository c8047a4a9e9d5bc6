package script_test

import (
	"testing"

	"github.com/plumbgate/plumbgate/engine/lang/script"
	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

func FuzzSpansLieInTheText(f *testing.F) {
	f.Add("A=${B:-x} curl \"$(c `d`)\" 'e' \\\n <<-END\nf\nEND\n")
	f.Add("$a = Get-B $env:C <# d #>\n@rem e\nset F=%G%^\n")
	f.Add("CREATE SERVER s OPTIONS (host 'h'); /* a */ SELECT dblink('b', 'c') -- d")
	f.Fuzz(func(t *testing.T, text string) {
		var check func(n *syntax.Node)
		check = func(n *syntax.Node) {
			if n == nil {
				return
			}
			if n.Start < 0 || n.Start > n.End || n.End > len(text) {
				t.Fatalf("%q spans %d to %d", n.Text, n.Start, n.End)
			}
			for _, kid := range n.Kids {
				check(kid)
			}
		}
		for _, read := range []func(string) *syntax.Tree{script.Shell, script.PowerShell, script.Batch, script.SQL} {
			check(read(text).Root)
		}
	})
}
