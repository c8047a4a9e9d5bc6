package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// withData is the shop with a topic that orders may write, and layers in billing.
func withData() files {
	return shop().
		edit(archPath, `"nodes": [`, `"nodes": [{"unique-id": "events", "node-type": "data-asset", "name": "Order events", "description": "Sales."},`).
		edit(archPath, `"relationships": [`, `"relationships": [{"unique-id": "emit", "metadata": {"access": "write"}, "relationship-type": {"connects": {"source": {"node": "orders"}, "destination": {"node": "events"}}}},`).
		edit(archPath, `"Bills."`, `"Bills.", "controls": {"shape": {"description": "Modules.", "requirements": [{"requirement-url": "plumbgate:control", "config": {"layers": ["web/**", "core/**"], "public_api": ["web/api.py"], "no_cycles": true, "forbidden_in_payload": ["pan"], "forbidden_in_storage": ["cvv"]}}]}}`).
		edit(ConfigPath, "", "resources: {events: [\"topic:orders.v1\"]}\n").
		with("services/billing/web/api.py", "\n").with("services/billing/core/vat.py", "\n")
}

func TestTheNamesOfADataAsset(t *testing.T) {
	unlisted := withData().edit(ConfigPath, `resources: {events: ["topic:orders.v1"]}`, "")
	for want, f := range map[string]files{
		"[topic:orders.v1]":         withData(),
		"[topic:a queue:b queue:c]": withData().edit(ConfigPath, `"topic:orders.v1"`, "stream: a, queues: [b, c]"),
		"[queue:jobs-*]":            withData().edit(ConfigPath, "topic:orders.v1", "queue:arn:aws:sqs:*:*:jobs-${stage}"),
		"[events]":                  unlisted,
		"[events orders.*]":         unlisted.edit(archPath, "Order events", "orders.{region}"),
		"[events identity]":         unlisted.edit(archPath, "Order events", "identity (users/tokens)"),
		"[bucket:events]":           unlisted.edit(archPath, "Order events", "all recordings (blob)"),
		"[topic or queue:events topic or queue:job:*:in]": unlisted.edit(archPath, "Order events", "job:{id}:in (stream)"),
		"[]": unlisted.edit(archPath, "data-asset", "database"),
	} {
		p := must(t, Validate, f.source())
		if got := fmt.Sprint(p.Nodes[0].Resources); got != want || faults(p) != "" {
			t.Errorf("got %s %s, want %s", got, faults(p), want)
		}
	}
}

func TestARelationshipsMetadata(t *testing.T) {
	for metadata, want := range map[string]string{
		`{"access": "Read"}`:                       "read  false",
		`[{"team": "a"}, {"access": "write"}]`:     "write  false",
		`[{"key": "access", "value": "read"}]`:     "read  false",
		`{"access": ["read", "write"]}`:            "read-write  false",
		`{"access": "read/write", "via": "calls"}`: "read-write call false",
		`{"via": "import", "tls": "Mesh"}`:         " import true",
		`{"via": ["import", "call"]}`:              "  false",
		`{"via": "api-gateway", "tls": true}`:      "  false",
	} {
		p := must(t, Load, withData().edit(archPath, `{"access": "write"}`, metadata).source())
		r := p.Relationships[0]
		if got := fmt.Sprintf("%s %s %t", r.Access, r.Via, r.MeshTLS); got != want || faults(p) != "" {
			t.Errorf("%s: got %q %s, want %q", metadata, got, faults(p), want)
		}
	}
}

func TestSlipsInDataAndModules(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{archPath, `"protocol": "HTTPS"`, `"protocol": "HTTPS", "metadata": {"access": "internal"}`, ""},
		{archPath, `"write"`, `"wirte"`, "architecture-unclear"},
		{archPath, `"access": "write"`, `"via": "improt"`, "architecture-unclear"},
		{archPath, `"core/**"`, `"croe/**"`, "path-matches-no-file?"},
		{archPath, `"web/api.py"`, `"services/billing/web/api.py"`, "path-matches-no-file?"},
		{archPath, `"core/**"`, `"./web/"`, "control-invalid"},
		{archPath, `"core/**"`, `"core/[a"`, "control-invalid"},
		{archPath, `"core/**"`, `"../orders"`, "control-invalid"},
		{archPath, `"forbidden_in_payload"`, `"forbidden_in_paylod"`, "control-misspelt-key"},
		{archPath, `"public_api"`, `"pubic_api"`, "control-misspelt-key"},
		{archPath, `"no_cycles"`, `"no_cylces"`, "control-misspelt-key"},
		{archPath, `"layers"`, `"layer"`, "control-misspelt-key"},
		{archPath, `"no_cycles"`, `"layer": "domain", "public_ip": false, "no_cycles"`, ""},
		{ConfigPath, "topic:orders.v1", "orders.v1", "config-invalid!"},
		{ConfigPath, "topic:orders.v1", "topic:", "config-invalid!"},
		{ConfigPath, "{events:", "{evnts:", "config-unknown-node"},
		{ConfigPath, "{events:", "{orders-db:", "config-invalid"},
		{ConfigPath, "", "type_imports: yes", "config-invalid"},
	} {
		if got := faults(must(t, Validate, withData().edit(c.file, c.old, c.new).source())); got != c.want {
			t.Errorf("%s: got %q, want %q", c.new, got, c.want)
		}
	}
}

func TestEachLooseningOfDataAndModulesIsNamed(t *testing.T) {
	for _, c := range []struct {
		file, old, new, want string
		// loosens is for the change, and undone for its reverse.
		loosens, undone bool
	}{
		{archPath, `"write"`, `"read-write"`, "Adds read to the access of the relationship 'emit'", true, false},
		{archPath, `"access": "write"`, "", "Adds read to the access", true, false},
		{archPath, `"write"`, `"read"`, "from write to read.", true, true},
		{archPath, `"HTTPS"`, `"HTTPS", "metadata": {"via": "call"}`, "Changes the way of use of the relationship 'pay' (orders connects to billing) from any to call.", false, true},
		{archPath, `"HTTPS"`, `"HTTPS", "metadata": {"tls": "mesh"}`, "from none to by the mesh.", true, false},
		{archPath, `"web/**", "core/**"`, `"core/**", "web/**"`, "from web > core to core > web.", true, true},
		{archPath, `"web/**", "core/**"`, `"web/**", "app", "core/**"`, "from web > core to web > app > core.", false, true},
		{archPath, `["web/api.py"]`, `["web/api.py", "core"]`, "Adds core to the public API", true, false},
		{archPath, `"public_api": ["web/api.py"], `, "", "from web/api.py to any.", true, false},
		{archPath, `"no_cycles": true`, `"no_cycles": false`, "Changes the ban on cycles of the control 'shape' on the node 'billing' from on to none.", true, false},
		{archPath, `["pan"]`, "[]", "the fields forbidden in payloads", true, false},
		{archPath, `["cvv"]`, "[]", "the fields forbidden in storage", true, false},
		{ConfigPath, "orders.v1", "orders.*", "Changes the resources of the node 'events' from topic:orders.v1 to topic:orders.*.", true, true},
		{ConfigPath, "", "type_imports: allow", "Changes the imports of types alone from none to allowed.", true, false},
		{ConfigPath, "", "guards: [staff_only]", "Changes the guards from none to staff_only.", true, true},
	} {
		base, head := must(t, Load, withData().source()), must(t, Load, withData().edit(c.file, c.old, c.new).source())
		if got := Diff(base, head); len(got) != 1 || !strings.Contains(got[0].Summary, c.want) || got[0].Loosens != c.loosens || got[0].Site.Path != c.file {
			t.Errorf("%s: got %+v", c.want, got)
		}
		if got := Diff(head, base); len(got) != 1 || got[0].Loosens != c.undone {
			t.Errorf("undoing %s: got %+v", c.want, got)
		}
	}
}

func TestTheOrderOfLayersIsPartOfTheDigest(t *testing.T) {
	base := must(t, Load, withData().source())
	head := must(t, Load, withData().edit(archPath, `"web/**", "core/**"`, `"core/**", "web/**"`).source())
	if slices.Equal(base.Documents, head.Documents) {
		t.Error("the documents have the same digests")
	}
}

func TestTopFolders(t *testing.T) {
	x := NewIndex(must(t, Load, shop().source()), "")
	for files, want := range map[string]string{
		"src/index.ts src/eta/a.ts src/eta/deep/b.ts src/status/c.ts scripts/d.ts":                                 "scripts src/eta src/status",
		"src/index.ts src/eta/a/b.ts src/eta/c/d.ts":                                                               "src/eta",
		"src/main/java/com/acme/App.java src/main/java/com/acme/web/dto/A.java src/main/java/com/acme/core/B.java": "src/main/java/com/acme/core src/main/java/com/acme/web",
		"src/main/java/com/acme/web/A.java src/main/java/com/acme/core/B.java src/main/resources/static/c.js":      "src/main/java/com/acme/core src/main/java/com/acme/web src/main/resources",
		"setup.py orders/__init__.py orders/a/x.py orders/b/y.py tools/z.py":                                       "orders/a orders/b tools",
		"app/__init__.py app/a/x.py app/b/y.py alembic/env.py":                                                     "alembic app/a app/b",
		"manage.py carts/__init__.py carts/x/y.py users/__init__.py":                                               "carts users",
		"cmd/server/main.go internal/scans/store/a.go internal/print/b.go":                                         "cmd internal/print internal/scans",
		"main.go": "",
	} {
		var paths, got []string
		for file := range strings.FieldsSeq(files) {
			paths = append(paths, "services/orders/"+file)
		}
		for top := range maps.Values(x.TopFolders("orders", paths)) {
			got = append(got, strings.TrimPrefix(top, "services/orders/"))
		}
		if got := strings.Join(union(got), " "); got != want {
			t.Errorf("%s: got %q, want %q", files, got, want)
		}
	}
}
