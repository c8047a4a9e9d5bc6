package catalog

import "testing"

func TestSieveTellsUsagesApart(t *testing.T) {
	for _, c := range []struct {
		text, word string
		usage      Usage
		has        bool
	}{
		{"x = ordersUrl", "ORDERS_URL", Mention, true},
		{"x = ordersUrl", "billingUrl", Mention, false},
		{"type x struct{}", "Type", Naming, false},
		{"var t Type", "Type", Naming, true},
		{"public final class\n    Client {\n}", "Client", Definition, true},
		{"public class A {\n    Client client = new Client();\n}", "Client", Definition, false},
		{"var (\n\tfirst, second string\n)", "second", Definition, true},
		{"func f() {\n\taddr := g()\n}", "addr", Definition, false},
		{"try:\n    HOST = a\nexcept E:\n    pass", "HOST", Definition, true},
		{"def f():\n    global HOST\n    HOST = a", "HOST", Definition, true},
		{"static std::string peer(int a) {}", "peer", Definition, true},
		{"define('db_host', 'a');", "DB_HOST", Definition, true},
		{"client.base = a", "base", Store, true},
		{"flag.StringVar(&c.Base, a)", "base", Store, true},
		{"base = client.base()", "base", Store, false},
	} {
		if got := NewSieve([]byte(c.text)).Has(c.usage, c.word); got != c.has {
			t.Errorf("usage %d of %s in %q: %v", c.usage, c.word, c.text, got)
		}
	}
}
