package catalog_test

import (
	"regexp"
	"testing"

	"github.com/plumbgate/plumbgate/engine/catalog"
)

func FuzzASieveHasEveryName(f *testing.F) {
	f.Add("const baseURL = `http://a:80`\nthis.x = get(\"KEY\", $y)\n")
	name := regexp.MustCompile(`[ (.=]([A-Za-z][A-Za-z0-9]+)[ (.=]`)
	f.Fuzz(func(t *testing.T, text string) {
		catalog.New(nil).Scan("TypeScript", []byte(text)) // which must not panic
		sieve := catalog.NewSieve([]byte(text))
		for _, match := range name.FindAllStringSubmatch(text, -1) {
			if !sieve.Has(catalog.Mention, match[1]) || !sieve.Has(catalog.Naming, match[1]) {
				t.Errorf("%s is lost", match[1])
			}
		}
	})
}
