package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// copies compares a product with a repository that holds ten of it. Each copy of a
// file ends in other blank lines, so that none is parsed only once.
func (p product) copies() error {
	const count = 10
	listing, err := exec.Command("git", "-C", p.dir, "ls-files", "-z").Output()
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for name := range strings.SplitSeq(string(listing), "\x00") {
		text, err := os.ReadFile(filepath.Join(p.dir, name))
		for i := 0; err == nil && i < count; i++ { // a submodule or a broken link is left out
			files[fmt.Sprintf("copy%d/%s", i, name)] = fmt.Append(text[:len(text):len(text)], strings.Repeat("\n", i))
		}
	}
	large := product{p.Bench, p.name, p.repo("copies"), p.repo("copies-policy")}
	err = cmp.Or(makeRepository(large.dir, branch{"main", files}), runGit(large.dir, nil, "reset", "--quiet", "--hard"), p.copyPolicy(large.policy, count))
	if err != nil {
		return err
	}
	m, err := compare(1, large.cold(large.client("check", "--all")), p.cold(p.client("check", "--all")))
	if err == nil {
		p.row(p.name+": `check --all` of ten altered copies, cold", "one", m)
	}
	return err
}

// pathEntry is a line of a config that ignores a path, or maps one to a node.
var pathEntry = regexp.MustCompile(`(?m)^  - (?:"(.*)"|\{path: (.*), node: (.*)\})\n`)

// copyPolicy writes the product's policy with each of its paths in every copy, and nodes of its own for each copy but the first.
func (p product) copyPolicy(to string, count int) error {
	configFile, architectureFile := filepath.Join(to, ".plumbgate", "config.yaml"), filepath.Join(to, "docs", "architecture.calm.json")
	if err := os.CopyFS(to, os.DirFS(p.policy)); err != nil {
		return err
	}
	config, configErr := os.ReadFile(configFile)
	architecture, err := os.ReadFile(architectureFile)
	if err := cmp.Or(configErr, err); err != nil {
		return err
	}
	var nodes string
	copied := pathEntry.ReplaceAllStringFunc(string(config), func(line string) (lines string) {
		parts := pathEntry.FindStringSubmatch(line)
		for i := range count {
			node := parts[3] + strings.Repeat("-copy", i)
			if parts[1] != "" {
				lines += fmt.Sprintf("  - \"copy%d/%s\"\n", i, parts[1])
				continue
			}
			lines += fmt.Sprintf("  - {path: copy%d/%s, node: %s}\n", i, parts[2], node)
			if declared := fmt.Sprintf(`{"unique-id": %q, "node-type": "service", "name": "Copy", "description": "A copy."},`, node); i > 0 && !strings.Contains(nodes, declared) {
				nodes += declared
			}
		}
		return lines
	})
	architecture = bytes.Replace(architecture, []byte(`"nodes": [`), []byte(`"nodes": [`+nodes), 1)
	return cmp.Or(os.WriteFile(configFile, []byte(copied), 0o600), os.WriteFile(architectureFile, architecture, 0o600))
}
