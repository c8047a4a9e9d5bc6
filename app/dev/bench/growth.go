package bench

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
)

// growth times the commands that read everything, at two sizes.
func (b *Bench) growth(context.Context) error {
	for _, nodes := range []int{100, 1000} {
		files := policyOf(nodes)
		for i := range nodes {
			files[fmt.Sprintf("services/s%d/requirements.txt", i)] = []byte("requests\n")
			files[fmt.Sprintf("services/s%d/app.py", i)] = fmt.Appendf(nil, "import requests\n\nrequests.get(\"http://service-%d/\")\n", (i+1)%nodes)
		}
		bare := maps.Clone(files)
		maps.DeleteFunc(bare, func(name string, _ []byte) bool { return !strings.HasPrefix(name, "services/") })
		for name, content := range map[string]map[string][]byte{fmt.Sprint("nodes", nodes): files, fmt.Sprint("bare", nodes): bare} {
			if err := cmp.Or(makeRepository(b.repo(name), branch{"main", content}), runGit(b.repo(name), nil, "reset", "--quiet", "--hard")); err != nil {
				return err
			}
		}
	}
	initIn := func(repo string) job {
		return func(weigh bool) (int64, error) {
			if err := runGit(b.repo(repo), nil, "clean", "--quiet", "-d", "--force"); err != nil {
				return 0, err
			}
			return process(b.repo(repo), "", b.Client, "init")(weigh)
		}
	}
	in := func(repo string, args ...string) job { return b.cold(process(b.repo(repo), "", b.Client, args...)) }
	m, err := compare(min(b.Rounds, 3), in("nodes1000", "graph"), in("nodes100", "graph"), initIn("bare1000"), initIn("bare100"),
		in("nodes1000", "validate", "docs/estate.calm.json"), in("nodes100", "validate", "docs/estate.calm.json"))
	for i, command := range []string{"graph", "init", "validate"} {
		if err == nil {
			b.row("`"+command+"`, 1,000 nodes", "100 nodes", m[2*i:])
		}
	}
	return err
}
