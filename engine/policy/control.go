package policy

import (
	"cmp"
	"errors"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// readControls reads the controls of a node, relationship, flow or root.
func (l *loader) readControls(owner *document.Value, requirements []calm.Requirement) []fact.Control {
	if v := owner.Find("controls"); len(v.List()) > 0 && !v.Is(document.Object) {
		l.report(architectureInDoubt, v, "%s must map each control's id to the control", v.Path())
	}
	controls := l.misspeltControls(owner)
	for _, r := range requirements {
		if pack := packOf(r); pack != nil {
			controls = append(controls, l.readPack(pack, r)...)
		} else {
			controls = append(controls, l.readControl(r))
		}
	}
	return controls
}

func (l *loader) readControl(r calm.Requirement) fact.Control {
	c := fact.Control{ID: r.Control, Description: r.Description, Site: l.site(r.At)}
	l.follow(r.SchemaURL, fact.SchemaDocument)
	config, err := l.configOfControl(r)
	if err != nil {
		c.Unloadable = err.Error()
		kind := controlUnloadable
		// A config that is merely not there asks a person; it does not refuse.
		if errors.Is(err, errAbsent) && l.depth != strict {
			kind.level = advice
		}
		l.report(kind, r.At, "%s", calm.UnloadableConfig(c.ID, err))
		return c
	}
	read := l.readConfig(c.ID, config)
	read.Description, read.Site = c.Description, c.Site
	l.checkRequirement(&read, r, config)
	// Authors also write these two beside the config, or on the control itself.
	for _, beside := range []*document.Value{r.At, r.Whole} {
		if severity := beside.Find("severity"); severity != nil && read.Severity == "" {
			read.Severity = l.controlSeverity(&read, severity)
		}
		read.FixGuidance = cmp.Or(read.FixGuidance, beside.Find(guidanceKeys...).Scalar())
	}
	return read
}

// A configUse is a config as that of the control with an id.
type configUse struct {
	id     string
	config *document.Value
}

func (l *loader) readConfig(id string, config *document.Value) fact.Control {
	if read, ok := l.shared[configUse{id, config}]; ok {
		return read
	}
	c := fact.Control{ID: id, Digest: config.Digest(plainSpelling())}
	if config != nil && config.Parent == nil {
		c.ConfigSite = l.span(config)
	}
	l.readConstraints(&c, config)
	c.ForbiddenPatterns = slices.DeleteFunc(c.ForbiddenPatterns, func(pattern string) bool { return !l.compiles(&c, config, pattern) })
	l.checkModules(&c, config)
	l.shared[configUse{id, config}], l.configs[c.Digest] = c, config
	return c
}

// configOfControl returns nil for a control that has no config.
func (l *loader) configOfControl(r calm.Requirement) (*document.Value, error) {
	config, ref := r.Config, cmp.Or(r.ConfigURL, r.Config)
	if ref == nil && strings.HasPrefix(r.SchemaURL.Scalar(), readyScheme) {
		ref = r.SchemaURL
	}
	if ref.Is(document.String) && !config.Is(document.Object) {
		var err error
		if config, err = l.resolve(ref.Scalar(), ref, fact.ControlDocument); err != nil {
			return nil, err
		}
	}
	if ref != nil && !config.Is(document.Object) {
		return nil, errors.New("it is not an object")
	}
	return config, nil
}

func (l *loader) readConstraints(c *fact.Control, config *document.Value) {
	for _, member := range config.Members() {
		key := plainKey(member.Key)
		if key == "" {
			continue
		}
		switch list := slices.IndexFunc(listKeys, func(k listKey) bool { return isOneOf(key, k.names) }); {
		case key == "publicapi" && member.Is(document.Bool): // a remark on the node, and no list of files
		case list >= 0:
			field := listKeys[list].field(c)
			*field = append(*field, l.words(c, member, listKeys[list].free)...)
		case isOneOf(key, boundKeys) && (key != "properties" || holdsBounds(member)):
			c.Properties = append(c.Properties, l.readBounds(c, member)...)
		case isOneOf(key, noCyclesKeys):
			l.readNoCycles(c, member)
		case isOneOf(key, guidanceKeys):
			c.FixGuidance = member.Scalar()
		case key == "severity":
			c.Severity = l.controlSeverity(c, member)
		case member.Is(document.Object) && isOneOf(key, groupKeys):
			l.readConstraints(c, member)
		case !isOneOf(key, calmKeys):
			l.checkSpelling(c, member)
		}
	}
}

// markUnloadable reports a fault that would make a control check less than its author
// meant. The rest of it is still enforced, and the changes it bears on ask a person.
func (l *loader) markUnloadable(c *fact.Control, kind fault, at *document.Value, cause string) {
	c.Unloadable = cmp.Or(c.Unloadable, cause)
	l.report(kind, at, "in the control '%s', %s", c.ID, cause)
}

// words reads a list. Names hold no comma, so "ssn, tax_id" is two of them.
func (l *loader) words(c *fact.Control, list *document.Value, free bool) []string {
	if list.Repeated {
		l.markUnloadable(c, controlInvalid, list, "'"+list.Key+"' is set twice, and the second would hide the first")
	}
	var words []string
	for _, item := range list.List() {
		switch word := cmp.Or(item.Scalar(), item.Find("name", "pattern", "value").Scalar()); {
		case word == "":
			l.markUnloadable(c, controlInvalid, item, "'"+list.Key+"' must be a list of texts, none of them empty")
		case free:
			words = append(words, word)
		default:
			words = append(words, splitNames(word)...)
		}
	}
	return words
}

// splitNames leaves a call's arguments and a range of versions whole.
func splitNames(text string) (names []string) {
	if strings.ContainsAny(text, "([{<>=") {
		return []string{text}
	}
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (l *loader) compiles(c *fact.Control, at *document.Value, pattern string) bool {
	_, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		l.markUnloadable(c, controlInvalid, at, "'"+pattern+"' is not a regular expression in RE2 syntax: "+err.Error())
	}
	return err == nil
}

func (l *loader) controlSeverity(c *fact.Control, v *document.Value) fact.Severity {
	severity, ok := readSeverity(v.Scalar())
	if !ok {
		l.report(controlInvalid, v, "the severity of the control '%s' must be error, review, warning or off, and is '%s'", c.ID, v.Scalar())
	}
	return severity
}
