package policy

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

var noCyclesKeys = []string{"no_cycles", "no_import_cycles", "acyclic"}

// moduleKeysNear returns the key on modules that a member could be a misspelling of. These
// keys are short, so only one wrong letter counts, and only with a value that fits:
// "layer": "domain" and "public_ip": false are other tools' business.
func moduleKeysNear(member *document.Value) []string {
	var keys []string
	switch {
	case member.Is(document.Bool):
		keys = []string{"no_cycles"}
	case member.Is(document.Array):
		keys = []string{"layers", "public_api"}
	}
	return slices.DeleteFunc(keys, func(key string) bool { return distance(document.Fold(member.Key), document.Fold(key), 2) > 1 })
}

func (l *loader) readNoCycles(c *fact.Control, setting *document.Value) {
	switch strings.ToLower(setting.Scalar()) {
	case "true", "yes", "on":
		c.NoCycles = true
	case "false", "no", "off":
	default:
		l.markUnloadable(c, controlInvalid, setting, "'"+setting.Key+"' must be true or false")
	}
}

// checkModules makes the globs of layers and of a public API plain, and drops
// those that cannot be understood.
func (l *loader) checkModules(c *fact.Control, config *document.Value) {
	c.Layers, c.PublicAPI = l.globs(c, config, c.Layers), l.globs(c, config, c.PublicAPI)
	for i, layer := range c.Layers {
		if slices.Index(c.Layers, layer) < i {
			l.markUnloadable(c, controlInvalid, config, "the layer '"+layer+"' is listed twice")
		}
	}
}

func (l *loader) globs(c *fact.Control, config *document.Value, written []string) []string {
	var globs []string
	for _, text := range written {
		glob := cleanPattern(text)
		switch {
		case strings.HasPrefix(glob, "!"):
			l.markUnloadable(c, controlInvalid, config, "the glob '"+text+"' starts with !, and globs cannot be negated")
		case leavesRepo(glob):
			l.markUnloadable(c, controlInvalid, config, "the glob '"+text+"' leaves the node's folder")
		case !doublestar.ValidatePattern(glob) || branches(glob) > maxBranches:
			l.markUnloadable(c, controlInvalid, config, "'"+text+"' is not a valid glob")
		default:
			globs = append(globs, glob)
		}
	}
	return globs
}

// checkModuleGlobs reports a layer or a part of a public API that matches no file
// of any node that its control binds.
func (l *loader) checkModuleGlobs(x *Index, files []string) {
	for _, held := range heldControls(l.policy) {
		unmatched := union(held.Layers, held.PublicAPI)
		if len(unmatched) == 0 {
			continue
		}
		binds := func(c fact.Control) bool { return c.ID == held.ID && c.Site == held.Site }
		for _, node := range l.policy.Nodes {
			if !slices.ContainsFunc(x.NodeControls(node.ID), binds) {
				continue
			}
			for _, file := range files {
				if below, ok := x.Below(node.ID, file); ok {
					unmatched = slices.DeleteFunc(unmatched, func(glob string) bool { return Match(glob, below) })
				}
			}
		}
		for _, glob := range unmatched {
			l.reportAt(globUnmatched, held.Site, "the control '%s' on %s has '%s', which matches no file; its globs start at the folder of a node that it is written on or above", held.ID, held.holder, glob)
		}
	}
}
