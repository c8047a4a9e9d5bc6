package infra

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A stack is one deployment of a template of CloudFormation or SAM.
type stack struct {
	*budget
	file string
	// template is as it is written.
	template *value
	// address starts the names that its resources are given, and callers are as in [resource].
	address string
	callers []fact.Step
	// parameters and conditions are worked out on demand.
	parameters, conditions *value
	resources              map[string]*resource
	nested                 map[string]*stack
	// name is known for the stack of a serverless.yml.
	name string
}

// readTemplates deploys each template that no other nests.
func (r *reader) readTemplates(files []string) {
	for _, file := range files {
		template, err := r.document(file)
		switch {
		case err != nil && r.looksLikeTemplate(file):
			r.unread(file, "it is not valid YAML or JSON: "+strings.TrimPrefix(err.Error(), "yaml: "))
		case isServerless(file) && template.get("service") != nil:
			r.readServerless(file, template)
		case isTemplate(template):
			r.templates = append(r.templates, file)
		}
	}
	r.templates = slices.DeleteFunc(r.templates, func(file string) bool { return r.included[file] })
	isNested := map[string]bool{}
	for _, file := range r.templates {
		s := r.newStack(&budget{reader: r}, file, r.documents[file], nil)
		for _, declared := range s.template.get("Resources").members() {
			if child := s.nestedTemplate(declared); child != file {
				isNested[child] = true
			}
		}
	}
	for _, file := range r.templates {
		if !isNested[file] {
			r.newStack(&budget{reader: r}, file, r.documents[file], r.parametersBeside(file)).deploy()
		}
	}
}

func isTemplate(document *value) bool {
	for _, declared := range document.field("Resources").members() {
		if strings.Contains(declared.field("Type").String(), "::") {
			return true
		}
	}
	return false
}

func (r *reader) looksLikeTemplate(file string) bool {
	data, _ := r.files.Read(file)
	return isServerless(file) || strings.Contains(string(data), "AWS::")
}

// addressOf names the resources of a template or a module that have no name of their own.
func addressOf(dir, stem string) string {
	if stem == "template" || stem == "serverless" {
		stem = ""
	}
	return strings.Trim(strings.ReplaceAll(path.Join(dir, stem), "/", "-"), ".")
}

// newStack binds a template's parameters, which take their defaults unless they are given.
func (r *reader) newStack(b *budget, file string, template *value, given func(name string) *value) *stack {
	s := &stack{
		budget: b, file: file, template: template, address: addressOf(path.Dir(file), spell.Stem(file)),
		resources: map[string]*resource{}, nested: map[string]*stack{},
	}
	s.parameters = object(nil, template.at, func(name string) *value { return s.parameter(name, given) })
	s.conditions = object(nil, template.at, func(name string) *value { return s.eval(template.get("Conditions").field(name)) })
	return s
}

func (s *stack) parameter(name string, given func(name string) *value) *value {
	declared := s.template.get("Parameters").field(name)
	if declared == nil {
		return nil
	}
	var v *value
	if given != nil {
		v = given(name)
	}
	v = cmp.Or(v, declared.get("Default"), unknown(declared.at))
	switch typ := declared.get("Type").String(); {
	case strings.HasPrefix(typ, "AWS::SSM::Parameter::Value"):
		return s.storedParameter(v)
	case typ == "CommaDelimitedList" || strings.HasPrefix(typ, "List<"):
		return split(v, ",")
	}
	return v
}

// parametersBeside gives the parameters that have no default the values that a file
// in the template's folder lists, if just one value is listed.
func (r *reader) parametersBeside(file string) func(name string) *value {
	return func(name string) *value {
		if r.documents[file].get("Parameters").field(name).get("Default") != nil {
			return nil
		}
		var found *value
		for _, sibling := range r.files.List(path.Dir(file)) {
			isSettings := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(sibling)) && !slices.Contains(r.templates, sibling)
			if !isSettings || strings.Contains(path.Base(sibling), "lock") {
				continue
			}
			document, _ := r.document(sibling) // one that is broken lists nothing
			v := listedParameter(document, name)
			if v != nil && found != nil && v.text != found.text {
				return nil
			}
			found = cmp.Or(found, v)
		}
		return found
	}
}

// listedParameter reads both {"Parameters": {name: value}} and the CLI's list of
// ParameterKey and ParameterValue. A {placeholder} in the value is a hole.
func listedParameter(document *value, name string) *value {
	listed := document.get("Parameters").field(name)
	for _, entry := range document.each() {
		if entry.get("ParameterKey").String() == name {
			listed = entry.get("ParameterValue")
		}
	}
	if !listed.is(textKind) || listed.isUnknown() {
		return nil
	}
	return interpolate(listed, "{", func(string) *value { return unknown(listed.at) })
}

// deploy adds the stack's resources, but for those whose condition is false.
func (s *stack) deploy() {
	s.stacks = append(s.stacks, s)
	for id, declared := range s.template.get("Resources").members() {
		typ := declared.get("Type").String()
		if typ == "" || s.conditions.field(declared.get("Condition").String()).isFalse() || !s.spend(10, declared.at) {
			continue
		}
		props := cmp.Or(s.eval(declared.get("Properties")), merged(declared.at))
		if typ == samFunction {
			props = withGlobals(props, s.eval(s.template.get("Globals").get("Function")))
		}
		s.resources[id] = s.declare(typ, id, props, declared.at)
		for name, embedded := range declared.get("Connectors").members() {
			var source record
			source.set("Source", s.reference(id, embedded.at))
			s.connect(name, merged(embedded.at, embedded.get("Properties"), source.object(embedded.at)))
		}
		if child := s.nestedTemplate(declared); child != "" {
			s.nest(id, child, s.resources[id])
		}
	}
}

func (s *stack) declare(typ, id string, props *value, at fact.Site) *resource {
	if infoOf(typ).class == connector {
		props = s.withEnds(props)
	}
	return s.add(&resource{typ: typ, label: id, address: s.address, props: props, at: at, callers: s.callers, dir: path.Dir(s.file)})
}

func (s *stack) connect(name string, props *value) {
	s.declare("AWS::Serverless::Connector", name, s.eval(props), props.at)
}

// withEnds replaces each Id in a connector of SAM by a reference to that resource.
func (s *stack) withEnds(props *value) *value {
	return object(props.keys, props.at, func(key string) *value {
		if key != "Source" && key != "Destination" {
			return props.field(key)
		}
		var ends []*value
		for _, end := range props.field(key).each() {
			if id := end.get("Id"); end.is(objectKind) && id != nil {
				end = s.reference(id.text, id.at)
			} else if end.is(objectKind) {
				end = end.get("Arn")
			}
			ends = append(ends, end)
		}
		return list(ends, props.at)
	})
}

// withGlobals adds SAM's defaults to a function. Their environments are joined.
func withGlobals(props, globals *value) *value {
	var all record
	all.merge(globals)
	all.merge(props)
	all.add("Environment", func() *value {
		var environment record
		environment.set("Variables", merged(props.at, globals.get("Environment").get("Variables"), props.get("Environment").get("Variables")))
		return environment.object(props.at)
	})
	return all.object(props.at)
}

// nestedTemplate returns the template that a resource deploys, if it is one of the
// repository's. Templates are often uploaded or copied first, so failing the exact
// path it is the only one whose path ends as the address does.
func (s *stack) nestedTemplate(declared *value) string {
	if typ := declared.get("Type").String(); typ != "AWS::CloudFormation::Stack" && typ != "AWS::Serverless::Application" {
		return ""
	}
	address := s.eval(declared.get("Properties").get("TemplateURL", "Location")).String()
	if exact := localPath(path.Dir(s.file), address); slices.Contains(s.templates, exact) {
		return exact
	}
	for ending := "/" + address; ending != ""; _, ending, _ = strings.Cut(ending, "/") {
		ends := slices.DeleteFunc(slices.Clone(s.templates), func(file string) bool { return !strings.HasSuffix("/"+file, "/"+ending) })
		if len(ends) == 1 && ends[0] != s.file {
			return ends[0]
		}
	}
	return ""
}

func (s *stack) nest(id, file string, caller *resource) {
	if len(s.callers) >= maxNesting {
		s.unread(s.file, "its stacks are nested too deeply")
		return
	}
	child := s.newStack(s.budget, file, s.documents[file], func(name string) *value { return caller.props.get("Parameters").field(name) })
	child.address = strings.TrimPrefix(s.address+"-"+id, "-")
	child.callers = slices.Concat([]fact.Step{{Site: caller.at, Note: "deploys the stack " + id}}, s.callers)
	s.nested[id] = child
	child.deploy()
}

// output returns one of the stack's outputs.
func (s *stack) output(name string, at fact.Site) *value {
	return cmp.Or(s.eval(s.template.get("Outputs").field(name).get("Value")).usedAt(at, "is the output "+name), unknown(at))
}

// exported returns the value that some stack exports under a name.
func (r *reader) exported(name *value) *value {
	pattern := strings.ReplaceAll(name.String(), fact.Hole, "*")
	var found []*value
	for _, s := range r.stacks {
		for key, output := range s.template.get("Outputs").members() {
			export := s.eval(output.get("Export").get("Name")).String()
			matches := fact.MatchName(pattern, export) || fact.MatchName(strings.ReplaceAll(export, fact.Hole, "*"), name.text)
			if matches && spell.Fold(export) != "" && spell.Fold(pattern) != "" {
				found = append(found, s.output(key, name.at))
			}
		}
	}
	if len(found) != 1 {
		return unknown(name.at).from(name)
	}
	return found[0].from(name)
}
