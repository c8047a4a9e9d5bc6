package policy

import (
	"cmp"
	"embed"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// readyScheme starts the reference to a control that ships with the product.
const readyScheme = "plumbgate:"

// classifiedID is the id of the control that a classification as PII implies.
const classifiedID = "pii-classification"

//go:embed ready
var readyFiles embed.FS

// ready returns a ready control's config, a pack or, for "control", the requirement
// schema that describes the keys of a config.
func (l *loader) ready(name string) (*document.Value, error) {
	if f := l.home.cache[readyScheme+name]; f != nil && f.root != nil {
		return f.root, nil
	}
	data, err := readyFiles.ReadFile("ready/" + name + ".json")
	if err != nil {
		data, err = readyFiles.ReadFile(packFolder + "/" + name + ".json")
	}
	if err != nil {
		known := append(namesIn("ready"), namesIn(packFolder)...)
		return nil, fmt.Errorf("there is no ready control '%s'%s", name, cmp.Or(suggestion(name, known), "; there are "+strings.Join(known, ", ")))
	}
	root, fault := document.Parse(name, data)
	if fault != nil {
		return nil, fault
	}
	f := &file{repo: l.home, path: readyScheme + name, root: root}
	l.files[root], l.home.cache[f.path] = f, f
	return root, nil
}

// namesIn lists the ready controls, or the packs.
func namesIn(folder string) []string {
	entries, _ := readyFiles.ReadDir(folder) // embedded, so it cannot fail
	var names []string
	for _, entry := range entries {
		if name, isFile := strings.CutSuffix(entry.Name(), ".json"); isFile && name != "control" {
			names = append(names, name)
		}
	}
	return names
}

func readyReference(name string) *document.Value {
	return &document.Value{Kind: document.String, Text: readyScheme + name}
}

// DescribeReady returns what a ready control requires, in a sentence, and its severity.
func DescribeReady(name string) (string, fact.Severity) {
	data, _ := readyFiles.ReadFile("ready/" + name + ".json") // an unknown one has no description
	root, _ := document.Parse(name, data)
	return root.Get("description").Scalar(), cmp.Or(fact.Severity(root.Get("severity").Scalar()), fact.Error)
}

// classifiedControl is the control of a node that is classified as PII.
func (l *loader) classifiedControl(node *document.Value) fact.Control {
	return l.readControl(calm.Requirement{
		Control: classifiedID, Description: "The node is classified as PII, which must not be written to logs.",
		ConfigURL: readyReference("pii"), At: node,
	})
}
