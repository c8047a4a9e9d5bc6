package inspect

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// shapeOf digests what a call says: its texts, keys and members, and those of a
// lazy message. Unlike [summary.Code.CallShape] it leaves out the names of
// variables, so that renaming one does not make an old violation new. It also
// leaves out the texts that omit accepts.
func shapeOf(code *summary.Code, call int, omit func(string) bool) string {
	digest := sha256.New()
	writeShape(digest, code, summary.Value{Kind: summary.Result, Ref: call}, omit)
	return hex.EncodeToString(digest.Sum(nil)[:12])
}

func writeShape(w io.Writer, code *summary.Code, root summary.Value, omit func(string) bool) {
	for v := range code.Walk(root) {
		switch v.Kind {
		case summary.Literal, summary.Constant, summary.Member:
			if omit == nil || !omit(v.Text) {
				fmt.Fprintf(w, "%q%q", v.Key, v.Text)
			}
		case summary.Function:
			for _, returned := range code.Scopes[v.Ref].Returns {
				writeShape(w, code, returned, omit)
			}
		}
	}
}
