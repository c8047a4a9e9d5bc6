package deploy

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/tree"
)

func TestAnEditCostsOnlyTheNodesThatItTouches(t *testing.T) {
	base := `
-- rooms/main.go --
package main
func main() { start(1) }
-- rooms/application.yml --
peer: http://${HOST}
-- k8s/config.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: peers}
data: {HOST: one}
-- k8s/a.yaml --
` + deployment("rooms", "envFrom: [{configMapRef: {name: peers}}]") + "-- k8s/b.yaml --\n" + deployment("invoices", "env: [{name: PEER, value: two}]")
	for _, c := range []struct{ old, new, gathered, rooms string }{
		{"start(1)", "start(2)", "", "http://one"},
		{"HOST: one", "HOST: three", "rooms", "http://three"},
		{"value: two", "value: three", "invoices", "http://one"},
		{"name: invoices", "name: rooms", "invoices rooms", "three"},
	} {
		d := clinicDeployment()
		var mu sync.Mutex
		var gathered []string
		gather := d.memos.programs.Compute
		d.memos.programs.Compute = func(r *index.Reader, node string) *program {
			mu.Lock()
			defer mu.Unlock()
			gathered = append(gathered, node)
			return gather(r, node)
		}
		peers := &index.Query[string]{
			Roots:   func([]string) []string { return []string{"invoices", "rooms"} },
			Compute: func(r *index.Reader, node string) string { return spelled(d.Property(r, node, "peer")) },
		}
		before := openClinic(t, d, base, peers)
		gathered = nil
		head := strings.Replace(base, c.old, c.new, 1)
		if c.rooms == "three" {
			head = strings.Replace(head, "value: two", "value: three", 1)
		}
		after, err := before.view.Next(tree.Of(filesOf(head)))
		if err != nil {
			t.Fatal(err)
		}
		slices.Sort(gathered)
		if got := peers.Ask(after.Reader(), "rooms"); got != c.rooms || strings.Join(gathered, " ") != c.gathered {
			t.Errorf("%q to %q: got %q by reading %q again, want %q by %q", c.old, c.new, got, gathered, c.rooms, c.gathered)
		}
	}
}
