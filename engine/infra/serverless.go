package infra

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A service is one serverless.yml. It is read as the template of SAM that says the same.
type service struct {
	*budget
	dir string
	// config has the framework's variables filled in, but not CloudFormation's.
	config *value
	stack  *stack
}

func (r *reader) readServerless(file string, written *value) {
	s := &service{budget: &budget{reader: r}, dir: path.Dir(file)}
	s.config = s.withVariables(written)
	s.stack = r.newStack(s.budget, file, s.template(), nil)
	s.stack.name = s.name().String() + "-" + s.stage().String()
	for key, written := range merged(written.at, s.config.get("functions").each()...).members() {
		// Other resources know a function by the id that the framework gives it.
		id := strings.NewReplacer("-", "Dash", "_", "Underscore").Replace(strings.ToUpper(key[:min(1, len(key))])+key[min(1, len(key)):]) + "LambdaFunction"
		s.stack.resources[id] = s.stack.declare(samFunction, key, s.function(key, s.stack.eval(written)), written.at)
	}
	s.stack.deploy()
}

func (s *service) name() *value {
	name := s.config.get("service")
	if name.is(objectKind) {
		return name.get("name")
	}
	return name
}

func (s *service) stage() *value {
	stage := s.config.get("provider").get("stage")
	if stage == nil || stage.isUnknown() {
		return text("dev", s.config.at)
	}
	return stage
}

// template joins the parts of "resources", which may be a list of them.
func (s *service) template() *value {
	return object([]string{"Parameters", "Mappings", "Conditions", "Resources", "Outputs"}, s.config.at, func(section string) *value {
		var parts []*value
		for _, part := range s.config.get("resources").each() {
			parts = append(parts, part.get(section))
		}
		return merged(s.config.at, parts...)
	})
}

func (s *service) withVariables(written *value) *value {
	return s.mapTexts(written, s.fill, func(*value) (*value, bool) { return nil, false })
}

// fill replaces ${source:address, fallback, ...}. It leaves what Fn::Sub will fill.
func (s *service) fill(v *value) *value {
	return interpolate(v, "${", func(variable string) *value {
		if !strings.Contains(strings.ReplaceAll(variable, "::", ""), ":") && !strings.HasPrefix(variable, "file(") {
			return text("${"+variable+"}", v.at)
		}
		return s.evaluate(v.at, func() *value {
			for _, choice := range alternatives(variable) {
				if found := s.variable(s.fill(text(choice, v.at))); found != nil {
					return found
				}
			}
			return unknown(v.at)
		})
	})
}

// alternatives splits a variable at the commas that are in no quotes or braces.
func alternatives(variable string) []string {
	var choices []string
	start, depth, quoted := 0, 0, false
	for i, c := range variable {
		switch {
		case c == '\'' || c == '"':
			quoted = !quoted
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == ',' && depth == 0 && !quoted:
			choices, start = append(choices, strings.TrimSpace(variable[start:i])), i+1
		}
	}
	return append(choices, strings.TrimSpace(variable[start:]))
}

// variable returns nil for an option or a variable of the environment, which are not set.
func (s *service) variable(written *value) *value {
	if !written.is(textKind) || strings.HasPrefix(written.text, "'") || strings.HasPrefix(written.text, `"`) {
		if written.is(textKind) {
			return text(strings.Trim(written.text, `'"`), written.at).from(written)
		}
		return written
	}
	source, address, hasSource := strings.Cut(written.text, ":")
	file, isFile := strings.CutPrefix(source, "file(")
	var found *value
	switch {
	case isFile:
		found = lookUp(s.include(strings.TrimSuffix(file, ")"), written.at), address)
	case !hasSource:
		return written
	case source == "self" && address == "provider.stage", source == "sls" && address == "stage":
		found = s.stage()
	case source == "self":
		found = lookUp(s.config, address)
	case source == "param":
		found = s.parameter(address)
	case source == "ssm":
		found = known(s.storedParameter(text(strings.TrimSuffix(address, "~true"), written.at)))
	case source == "cf":
		found = s.outputOf(address, written.at)
	}
	return found.usedAt(written.at, "defines "+cmp.Or(address, source)).from(written)
}

func known(v *value) *value {
	if v.isUnknown() {
		return nil
	}
	return v
}

// lookUp follows a dotted address into a value.
func lookUp(v *value, address string) *value {
	for key := range strings.SplitSeq(address, ".") {
		if key != "" && v != nil {
			v = index(v, text(key, v.at), v.at)
		}
	}
	return v
}

func (s *service) include(written string, from fact.Site) *value {
	file := localPath(s.dir, strings.Trim(written, `'"`))
	if !slices.Contains([]string{".yml", ".yaml", ".json"}, path.Ext(file)) {
		return unknown(from) // code, which is not run
	}
	s.included[file] = true
	document, err := s.document(file)
	if err != nil {
		s.unread(file, "it is not valid YAML or JSON: "+strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return s.withVariables(document)
}

func (s *service) parameter(name string) *value {
	for _, stage := range []string{s.stage().text, "default"} {
		if found := cmp.Or(s.config.get("params").field(stage).field(name), s.config.get("stages").field(stage).get("params").field(name)); found != nil {
			return found
		}
	}
	return nil
}

// outputOf reads stack.Output, of another service.
func (s *service) outputOf(address string, from fact.Site) *value {
	name, output, _ := strings.Cut(address, ".")
	for _, other := range s.stacks {
		if other.name != "" && fact.MatchName(strings.ReplaceAll(name, fact.Hole, "*"), other.name) {
			return known(other.output(output, from))
		}
	}
	return nil
}

// function gives a function the properties that it would have in SAM.
func (s *service) function(key string, written *value) *value {
	provider := s.stack.eval(s.config.get("provider"))
	var props record
	props.merge(written)
	props.add("FunctionName", func() *value {
		return cmp.Or(written.get("name"), join([]*value{s.name(), s.stage(), text(key, written.at)}, "-", written.at))
	})
	props.add("CodeUri", func() *value {
		return cmp.Or(written.get("package").get("artifact"), s.config.get("package").get("artifact"), written.get("module"), text(".", written.at))
	})
	props.add("ImageUri", func() *value { return cmp.Or(written.get("image").get("uri", "name"), written.get("image")) })
	props.add("runtime", func() *value { return cmp.Or(written.get("runtime"), provider.get("runtime")) })
	props.add("environment", func() *value {
		var environment record
		environment.set("Variables", merged(written.at, provider.get("environment"), written.get("environment")))
		return environment.object(written.at)
	})
	props.add("role", func() *value {
		return s.role(cmp.Or(written.get("role"), provider.get("iam").get("role"), provider.get("role")))
	})
	props.add("Policies", func() *value { return policiesOf(written, provider) })
	props.add("events", func() *value { return eventsOf(written.get("events")) })
	props.add("Service", s.name)
	return props.object(written.at)
}

// role takes a resource's id for a reference to it.
func (s *service) role(written *value) *value {
	if s.stack.resources[written.String()] != nil {
		return s.stack.reference(written.text, written.at)
	}
	return written
}

// policiesOf returns a function's own statements or, if it has none or asks for them,
// those that the provider gives to all.
func policiesOf(function, provider *value) *value {
	ownRole, sharedRole := function.get("iam").get("role"), provider.get("iam").get("role")
	statements := cmp.Or(function.get("iamRoleStatements"), ownRole.get("statements"))
	policies := slices.Concat(statements.each(), ownRole.get("managedPolicies").each())
	inherits := function.get("iamRoleStatementsInherit").String() == "true" || function.get("iam").get("inheritStatements").String() == "true"
	if inherits || statements == nil && function.get("role") == nil {
		policies = slices.Concat(policies, cmp.Or(sharedRole.get("statements"), provider.get("iamRoleStatements")).each(),
			cmp.Or(sharedRole.get("managedPolicies"), provider.get("iamManagedPolicies")).each())
	}
	return list(policies, function.at)
}

// eventsOf writes a function's events as SAM does, with a type and properties.
func eventsOf(events *value) *value {
	var all []*value
	for _, event := range events.each() {
		for typ, source := range event.members() {
			var sam, props record
			props.merge(source)
			if key := sourceKey(spell.Fold(typ)); source.is(textKind) {
				props.set(key, source)
			} else if arn := source.get("arn", "topicName", "eventBus"); arn != nil && typ != "msk" && !strings.HasSuffix(typ, "mq") {
				props.set(key, arn)
			}
			sam.set("Type", text(typ, source.at))
			sam.set("Properties", props.object(source.at))
			all = append(all, sam.object(source.at))
		}
	}
	return list(all, fact.Site{})
}
