package deploy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/address"
)

func repeated(count int, line func(i int) string) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(line(i))
	}
	return out.String()
}

func TestEveryProfileCounts(t *testing.T) {
	profiles := repeated(100, func(i int) string { return fmt.Sprintf("-- rooms/application-p%d.yml --\nhost: h%[1]d\n", i) })
	items := repeated(100, func(i int) string { return fmt.Sprintf("  - http://h%d\n", i) })
	c := newClinic(t, profiles+"-- rooms/application.yml --\npeer: http://${host}\npeers:\n"+items)
	for _, key := range []string{"peer", "peers"} {
		if got := c.Property("rooms", key); len(got) != 100 {
			t.Errorf("%s has %d values", key, len(got))
		}
	}
	if got := c.Connections("rooms"); got != nil {
		t.Errorf("within the limits got %+v", got)
	}
}

// In each project, "hidden" stands where a limit keeps it from being read.
func TestAnEditPastALimitIsANewUnresolvedCall(t *testing.T) {
	const properties = "-- rooms/application.properties --\n"
	many := func(count int) string {
		return repeated(count, func(i int) string { return fmt.Sprintf("host=h%d\n", i) }) + "host=hidden\n"
	}
	for name, files := range map[string]string{
		"alternatives": properties + "peer=http://${host}\n" + many(maxAlternatives),
		"steps":        properties + "peer=${host}\n" + many(maxSteps),
		"text":         properties + "peer=${list},hidden:80\nlist=" + strings.Repeat("a:80,", maxText) + "\n",
		"defaults":     properties + "peer=" + strings.Repeat("${a:", 20) + "hidden" + strings.Repeat("}", 20) + "\n",
		"references":   properties + strings.Repeat("a=${b}\n", maxReceived/referenceCost+1) + "peer=${a:hidden}\n",
		"key":          properties + strings.Repeat("k", maxKey+1) + "=http://hidden\n",
		"substitution": "-- rooms/Dockerfile --\nENV A=$B/hidden\n" + strings.Repeat("ENV A=$A$A\n", 10),
		"route":        "-- rooms/nginx.conf --\nserver {\nset $a $HOST/hidden;\n" + strings.Repeat("set $a $a$a;\n", 10) + "proxy_pass $a;\n}\n",
		"bases": "-- compose.yaml --\nservices:\n  rooms: {extends: s0}\n" +
			repeated(maxBases+1, func(i int) string { return fmt.Sprintf("  s%d: {extends: s%d}\n", i, i+1) }) +
			fmt.Sprintf("  s%d: {environment: [PEER=hidden]}\n", maxBases+1),
		"bundles": "-- k8s.yaml --\n" + deployment("rooms", "envFrom: ["+strings.Repeat("{configMapRef: {name: many}},", 500)+"{configMapRef: {name: hidden}}]") +
			"---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: many}\ndata:\n" + repeated(500, func(i int) string { return fmt.Sprintf("  K%d: v\n", i) }),
		"given file": "-- rooms/Dockerfile --\nCOPY site /etc/nginx/conf.d/\n-- rooms/site --\n" + strings.Repeat("server {\n", 200) + "proxy_pass http://hidden;\n",
	} {
		shapes := func(files string) (unresolved []string) {
			for _, c := range newClinic(t, files+"\n-- rooms/main.go --\npackage main\n").Connections("rooms") {
				if strings.Contains(c.Address, address.Hole) {
					unresolved = append(unresolved, c.Shape)
				}
			}
			return unresolved
		}
		before, after := shapes(files), shapes(strings.Replace(files, "hidden", "invoices", 1))
		if len(after) == 0 || slices.Equal(before, after) {
			t.Errorf("%s: unresolved calls were %q and are %q", name, before, after)
		}
	}
}

func TestAValuePastALimitHasAHole(t *testing.T) {
	files := "-- rooms/application.properties --\nk0=ab\n" + repeated(60, func(i int) string { return fmt.Sprintf("k%d=${k%d}${k%[2]d}\n", i+1, i) })
	if got := spelled(newClinic(t, files).Property("rooms", "k60")); len(got) > maxText+2 || !strings.Contains(got, "?") {
		t.Errorf("got %d bytes: %.40q", len(got), got)
	}
	files = "-- rooms/application.properties --\npeer=http://${host}\n" + repeated(maxAlternatives+1, func(i int) string { return fmt.Sprintf("host=h%d\n", i) })
	if got := spelled(newClinic(t, files).Property("rooms", "peer")); !strings.HasSuffix(got, " ?") {
		t.Errorf("got %q", got)
	}
}
