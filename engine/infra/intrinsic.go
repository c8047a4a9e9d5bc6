package infra

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// eval works out a part of a template.
func (s *stack) eval(written *value) *value {
	return s.mapTexts(written, s.dynamicReference, s.intrinsic)
}

// dynamicReference reads {{resolve:ssm:name}}. What else can be resolved is a secret.
func (s *stack) dynamicReference(v *value) *value {
	return interpolate(v, "{{resolve:", func(reference string) *value {
		if name, isParameter := strings.CutPrefix(reference, "ssm:"); isParameter {
			name, _, _ = strings.Cut(name, ":")
			return s.storedParameter(text(name, v.at))
		}
		return unknown(v.at)
	})
}

// intrinsic calls the function that an object stands for, if it does.
func (s *stack) intrinsic(call *value) (*value, bool) {
	if len(call.keys) != 1 {
		return nil, false
	}
	name, at := call.keys[0], call.at
	written := call.member(name)
	argument := func(i int) *value {
		if !written.is(listKind) || i >= len(written.items) {
			return nil
		}
		return s.eval(written.items[i])
	}
	switch name {
	case "Ref":
		return s.reference(written.String(), at), true
	case "Condition":
		return s.conditions.field(written.String()), written.is(textKind)
	case "Fn::GetAtt":
		return s.reference(join(s.eval(written).each(), ".", at).text, at), true
	case "Fn::Sub":
		return s.substitute(cmp.Or(argument(0), written), argument(1)), true
	case "Fn::Join":
		return s.dynamicReference(join(argument(1).each(), argument(0).String(), at)), true
	case "Fn::Split":
		return split(cmp.Or(argument(1), unknown(at)), argument(0).String()), true
	case "Fn::Select":
		return index(argument(1), argument(0), at), true
	case "Fn::FindInMap":
		found := index(index(index(s.template.get("Mappings"), argument(0), at), argument(1), at), argument(2), at)
		return cmp.Or(s.eval(found).usedAt(at, "is in a mapping"), argument(3).get("DefaultValue"), unknown(at)), true
	case "Fn::ImportValue":
		return s.exported(cmp.Or(s.eval(written), unknown(at))), true
	case "Fn::If":
		return choose(s.conditions.field(argument(0).String()), func() *value { return argument(1) }, func() *value { return argument(2) }, at), true
	case "Fn::Equals":
		return equal(argument(0), argument(1), at), true
	case "Fn::Not":
		return not(argument(0), at), true
	case "Fn::And":
		return logical(s.eval(written).each(), "false", at), true
	case "Fn::Or":
		return logical(s.eval(written).each(), "true", at), true
	case "Fn::ToJsonString":
		return s.eval(written), true
	}
	return unknown(at), strings.HasPrefix(name, "Fn::")
}

// reference reads a parameter's name, a resource's, or Resource.Attribute.
func (s *stack) reference(name string, at fact.Site) *value {
	id, attribute, _ := strings.Cut(name, ".")
	output, isOutput := strings.CutPrefix(attribute, "Outputs.")
	switch {
	case name == "AWS::NoValue":
		return nil
	case name == "AWS::Partition":
		return text("aws", at)
	case name == "AWS::URLSuffix":
		return text("amazonaws.com", at)
	case name == "AWS::StackName" && s.name != "":
		return text(s.name, at)
	case isOutput && s.nested[id] != nil:
		return s.nested[id].output(output, at)
	case s.resources[id] != nil:
		return s.resources[id].attribute(attribute, at)
	}
	return cmp.Or(s.parameters.field(name).usedAt(at, "sets the parameter "+name), unknown(at))
}

func (s *stack) substitute(template, variables *value) *value {
	if !template.is(textKind) {
		return template
	}
	return s.dynamicReference(interpolate(template, "${", func(name string) *value {
		if strings.HasPrefix(name, "!") {
			return unknown(template.at) // left for another to fill, as IAM does
		}
		if slices.Contains(variables.memberKeys(), name) {
			return variables.field(name)
		}
		return s.reference(name, template.at)
	}))
}
