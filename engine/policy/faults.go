package policy

import (
	"fmt"

	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A level says what a problem does to the policy.
type level int

const (
	advice  level = iota // the policy is valid
	invalid              // it is invalid, and still means one thing
	fatal                // its meaning is in doubt
)

// A fault is a kind of problem.
type fault struct {
	area  fact.Area
	rule  string
	level level
}

// The problems that are ours to name. Those of CALM itself carry the names that
// the official CLI gives them.
var (
	configUnreadable = fault{fact.InConfig, "config-unreadable", fatal}
	// A setting that cannot be understood is fatal if leaving it out could let
	// something through, and merely invalid if that only makes the policy stricter.
	configInDoubt    = fault{fact.InConfig, "config-invalid", fatal}
	configInvalid    = fault{fact.InConfig, "config-invalid", invalid}
	configMisspelt   = fault{fact.InConfig, "config-misspelt-key", fatal}
	entryMisspelt    = fault{fact.InConfig, "config-misspelt-key", invalid}
	configUnknownKey = fault{fact.InConfig, "config-unknown-key", advice}
	configMisnamed   = fault{fact.InConfig, "config-misnamed", invalid}
	configShadowed   = fault{fact.InConfig, "config-shadowed", advice}
	unknownNode      = fault{fact.InConfig, "config-unknown-node", invalid}
	unknownRule      = fault{fact.InConfig, "config-unknown-rule", invalid}
	mappingUnmatched = fault{fact.InConfig, "mapping-matches-no-file", invalid}
	patternUnmatched = fault{fact.InConfig, "path-matches-no-file", advice}
	nodeUnmapped     = fault{fact.InConfig, "node-owns-no-code", advice}
	centralPrevails  = fault{fact.InConfig, "central-policy-prevails", advice}
	repoUnmatched    = fault{fact.InConfig, "name-matches-no-repository", advice}
	repoUnavailable  = fault{fact.InConfig, "repository-unavailable", fatal}

	architectureUnreadable = fault{fact.InArchitecture, "architecture-unreadable", fatal}
	architectureUnclear    = fault{fact.InArchitecture, "architecture-unclear", invalid}
	architectureInDoubt    = fault{fact.InArchitecture, "architecture-unclear", fatal}
	relationshipClash      = fault{fact.InArchitecture, "id-clash", invalid}
	idClash                = fault{fact.InArchitecture, "id-clash", fatal}

	controlUnloadable = fault{fact.InControl, calm.ControlRule, invalid}
	controlInvalid    = fault{fact.InControl, "control-invalid", invalid}
	controlInert      = fault{fact.InControl, "control-never-engages", advice}
	globUnmatched     = fault{fact.InControl, "path-matches-no-file", advice}
	controlEmpty      = fault{fact.InControl, "control-never-engages", invalid}
	controlUnknownKey = fault{fact.InControl, "control-unknown-key", advice}
	patternUnloadable = fault{fact.InPattern, "schema-unloadable", invalid}
	controlMisspelt   = fault{fact.InControl, "control-misspelt-key", invalid}
)

// report records a problem at a value. Messages name things by id and never by
// position, so the message itself is the problem's subject.
func (l *loader) report(kind fault, at *document.Value, format string, args ...any) {
	l.reportAt(kind, l.site(at), format, args...)
}

func (l *loader) reportAt(kind fault, site fact.Site, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	l.add(fact.Problem{
		Area: kind.area, Rule: kind.rule, Message: message, Subject: message,
		Fatal: kind.level == fatal, Warning: kind.level == advice, Site: site,
	})
}

func (l *loader) add(p fact.Problem) {
	if key := [2]string{p.Rule, p.Message}; !l.reported[key] {
		l.reported[key] = true
		l.policy.Problems = append(l.policy.Problems, p)
	}
}
