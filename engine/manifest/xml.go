package manifest

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// parseXML returns the root element. Attributes and child elements are both
// fields, and an element with neither is a scalar.
func parseXML(text string) (*node, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Entity = xml.HTMLEntity
	// The text is decoded already, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	open := []*node{{shape: mapping}}
	var limit budget
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return cmp.Or(append(open[0].children, open[0])...), nil
		} else if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "XML syntax error on "))
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if err := limit.spend(len(open), line); err != nil {
				return nil, err
			}
			child := element(token, line)
			parent.shape, parent.children = mapping, append(parent.children, child)
			open = append(open, child)
		case xml.EndElement:
			parent.span.EndLine = line
			open = open[:len(open)-1]
		case xml.CharData:
			parent.text = cmp.Or(parent.text, strings.TrimSpace(string(token)))
		}
	}
}

func element(start xml.StartElement, line int) *node {
	n := &node{shape: scalar, key: start.Name.Local, span: atLine(line)}
	for _, attribute := range start.Attr {
		n.shape = mapping
		n.children = append(n.children, &node{shape: scalar, key: attribute.Name.Local, text: attribute.Value, span: n.span})
	}
	return n
}

// xmlSettings reads the named values of .NET's and Java's XML files, the data
// sources of application servers, and the packages of packages.config.
func (r *reader) xmlSettings(text string) error {
	root, err := parseXML(text)
	r.Format = summary.Settings
	root.walk(func(n *node) bool {
		switch name := cmp.Or(n.str("key"), n.str("name")); {
		case n.key == "package" && n.str("id") != "":
			r.depend(n.str("id"), n.str("version"), n.str("developmentDependency") == "true", n.span)
		case strings.EqualFold(n.key, "dataSource") || n.key == "Resource":
			r.dataSource(cmp.Or(n.str("jndiName"), n.str("jndi-name"), name, n.str("id")), n)
		case name == "":
		case n.get("connectionString") != nil:
			r.set("ConnectionStrings."+name, n.str("connectionString"), n.span)
		case n.key == "add" || n.key == "property" || n.key == "endpoint" || n.key == "variable":
			r.set(name, cmp.Or(n.str("value"), n.str("defaultValue"), n.str("address"), n.text), n.span)
		}
		return true
	})
	return err
}

// dataSource records the attributes of a data source, at any depth, under its name.
func (r *reader) dataSource(name string, source *node) {
	source.walk(func(n *node) bool {
		if n.is(scalar) {
			r.set("jndi."+name+"."+n.key, n.text, n.span)
		}
		return true
	})
}
