package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// filesPerNode is the size of each service in a benchmark repository.
const filesPerNode = 250

// forbidden are the fields that the peer's rules look for.
const forbidden = `["ssn", "tax_id", "card_number", "date_of_birth", "email", "password", "phone", "address"]`

// placed returns the path of a corpus's nth file.
func placed(n int, s source) string {
	return fmt.Sprintf("services/s%d/%s", n/filesPerNode, s.name)
}

// policyOf returns an architecture of services in a chain, with the log control on all of them.
func policyOf(nodes int) map[string][]byte {
	var services, links []string
	config := "version: 1\ngovernance:\n  file: docs/estate.calm.json\nmapping:\n"
	for i := range nodes {
		config += fmt.Sprintf("  - {path: services/s%d, node: service-%[1]d}\n", i)
		services = append(services, fmt.Sprintf(`{"unique-id": "service-%d", "node-type": "service", "name": "Service %[1]d", "description": "A service."}`, i))
		links = append(links, fmt.Sprintf(`{"unique-id": "link-%d", "relationship-type": {"connects": {"source": {"node": "service-%[1]d"}, "destination": {"node": "service-%d"}}}}`, i, (i+1)%nodes))
	}
	return map[string][]byte{
		".plumbgate/config.yaml": []byte(config),
		"docs/logs.schema.json":  []byte(`{"$id": "docs/logs.schema.json", "type": "object"}`),
		"docs/estate.calm.json": fmt.Appendf(nil, `{"$schema": "https://calm.finos.org/release/1.2/meta/calm.json",
"controls": {"no-pii-in-logs": {"description": "No personal data in logs.", "requirements": [{"requirement-url": "docs/logs.schema.json", "config": {"forbidden_in_logs": %s}}]}},
"nodes": [%s],
"relationships": [%s]}`, forbidden, strings.Join(services, ",\n"), strings.Join(links, ",\n")),
	}
}

// A branch is one commit on top of main, or main itself.
type branch struct {
	name  string
	files map[string][]byte
}

// makeRepository builds a packed repository, as a clone is. The first branch is main.
func makeRepository(dir string, branches ...branch) error {
	var stream bytes.Buffer
	for i, b := range branches {
		fmt.Fprintf(&stream, "commit refs/heads/%s\nmark :%d\ncommitter bench <bench@example.test> 0 +0000\ndata 0\n", b.name, i+1)
		if i > 0 {
			stream.WriteString("from :1\n")
		}
		for name, text := range b.files {
			fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", name, len(text), text)
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := runGit(dir, nil, "init", "--quiet", "--initial-branch=main"); err != nil {
		return err
	}
	return runGit(dir, stream.Bytes(), "fast-import", "--quiet")
}

func runGit(dir string, input []byte, args ...string) error {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin = dir, bytes.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return nil
}
