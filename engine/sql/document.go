package sql

import (
	"cmp"
	"encoding/xml"
	"io"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// FromDocument translates a mapper of MyBatis or a changelog of Liquibase to SQL, in which
// each name is on the line that it had. Any other document gives "". So this, on one line:
//
//	<addColumn tableName="homes"><column name="pin"/></addColumn>
//
// becomes ALTER TABLE homes; ALTER TABLE homes ADD pin;
func FromDocument(name, text string) string {
	out := &translation{line: 1}
	isXML, isChangelog := strings.EqualFold(path.Ext(name), ".xml"), strings.Contains(text, "changeSet")
	switch {
	case isXML && strings.Contains(text, "<mapper"):
		out.mapper(parseXML(text))
	case isXML && isChangelog:
		out.changelog(parseXML(text), "", false)
	case isChangelog:
		var document yaml.Node
		if yaml.Unmarshal([]byte(text), &document) == nil {
			out.changelog(fromYAML("", &document), "", false)
		}
	}
	return out.String()
}

// An element is one of XML or its like in YAML, or with no name a run of text.
type element struct {
	name, text string
	line       int
	attributes map[string]string
	children   []*element
}

// parseXML reads as far as the text is well formed.
func parseXML(text string) *element {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict, decoder.CharsetReader = false, asItIs
	open := []*element{{}}
	for len(open) <= MaxDepth {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if err != nil {
			break
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			child := &element{name: token.Name.Local, line: line, attributes: map[string]string{}}
			for _, attribute := range token.Attr {
				child.attributes[attribute.Name.Local] = attribute.Value
			}
			parent.children, open = append(parent.children, child), append(open, child)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			parent.children = append(parent.children, &element{text: string(token), line: line})
		}
	}
	return open[0]
}

// asItIs serves for any declared encoding, since keywords and most names are ASCII.
func asItIs(_ string, input io.Reader) (io.Reader, error) { return input, nil }

// fromYAML makes an attribute of each scalar, but for SQL, which XML has as text.
func fromYAML(name string, node *yaml.Node) *element {
	e := &element{name: name, line: node.Line, attributes: map[string]string{}}
	for i, child := range node.Content {
		switch {
		case node.Kind != yaml.MappingNode:
			e.children = append(e.children, fromYAML("", child))
		case i%2 == 0: // a key
		case child.Kind != yaml.ScalarNode:
			e.children = append(e.children, fromYAML(node.Content[i-1].Value, child))
		case node.Content[i-1].Value == "sql":
			e.children = append(e.children, &element{name: "sql", line: child.Line, children: []*element{{text: child.Value, line: child.Line}}})
		default:
			e.attributes[node.Content[i-1].Value] = child.Value
		}
	}
	return e
}

// A translation is the SQL so far, and the line that it has reached.
type translation struct {
	strings.Builder
	line int
}

func (t *translation) write(line int, text string) {
	for ; t.line < line; t.line++ {
		t.WriteByte('\n')
	}
	t.WriteString(" " + text + " ")
	t.line += strings.Count(text, "\n")
}

// mapper writes every branch of a dynamic statement, one after another.
func (t *translation) mapper(e *element) {
	switch e.name {
	case "where", "set":
		t.write(e.line, e.name)
	case "include":
		t.write(e.line, fact.Hole)
	default:
		t.write(e.line, e.text+e.attributes["prefix"]+e.attributes["open"])
	}
	for _, child := range e.children {
		t.mapper(child)
	}
	t.write(e.line, e.attributes["suffix"]+e.attributes["close"])
	if spell.Among(" select insert update delete sql selectKey ", e.name) {
		t.write(e.line, ";")
	}
}

// changelog writes an element of a change to a table, whose columns that change may add.
func (t *translation) changelog(e *element, table string, addsColumns bool) {
	if e.name == "rollback" || e.name == "preConditions" {
		return
	}
	if named := cmp.Or(e.attributes["tableName"], e.attributes["baseTableName"], e.attributes["oldTableName"]); named != "" {
		table = strings.TrimPrefix(e.attributes["schemaName"]+"."+named, ".")
		addsColumns = spell.Among(" createTable addColumn insert update ", e.name)
		t.write(e.line, "ALTER TABLE "+table+";")
	}
	column := e.attributes["newColumnName"]
	if e.name == "column" && addsColumns {
		column = e.attributes["name"]
	}
	if column != "" {
		t.write(e.line, "ALTER TABLE "+table+" ADD "+column+";")
	}
	isSQL := spell.Among(" sql createView createProcedure ", e.name)
	for _, child := range e.children {
		if isSQL {
			t.write(child.line, child.text)
		}
		t.changelog(child, table, addsColumns)
	}
	if isSQL {
		t.write(e.line, ";")
	}
}
