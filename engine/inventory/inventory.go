// Package inventory says what each file of a tree is: its role, its node, whether
// it is judged, and which words it has.
//
// What a path alone tells is a function of the policy. The lists are answers of
// the index, so reading one is a dependency on who is in it. For example,
// Mentioning(r, "ORDERS_URL") lists the judged source files that spell orders_url,
// ordersUrl or orders.url, and whoever asked is recomputed only when a file gains
// or loses that word.
package inventory

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// An Inventory classifies files under one policy. It is safe for concurrent use.
type Inventory struct {
	Policy *policy.Index
	// Query must come first in the schema.
	Query index.Query[[]index.Label]

	nodes []string
	// paths and owners cache what [Inventory.Of] and [Inventory.Owner] return.
	paths, owners sync.Map
	// others has the policy as it bears on each other repository.
	others sync.Map
}

// New returns the inventory under a policy, as it bears on the repository that is judged.
func New(governing *policy.Index) *Inventory {
	v := &Inventory{Policy: governing}
	for _, node := range governing.Policy().Nodes {
		v.nodes = append(v.nodes, node.ID)
	}
	slices.Sort(v.nodes)
	v.nodes = slices.Clip(slices.Compact(v.nodes))
	v.Query = index.Query[[]index.Label]{
		Compute: v.labelsOf,
		Roots:   func(changed []string) []string { return changed },
		Labels:  index.OwnLabels,
		Groups:  v.Owners,
	}
	return v
}

// A Path is what is known of a file without reading it.
type Path struct {
	// Role is empty for a file that no rule reads, or whose first line must tell.
	Role     fact.Role
	Language lang.Language
	// Owner is the file's node, or "".
	Owner string
	// Ignored is why the policy exempts the file, or "".
	Ignored string
	// Repo is set for a file of another repository.
	Repo string
	// InLibrary marks one of those that is read as shared code of this repository.
	InLibrary bool
}

// Of classifies a path.
func (v *Inventory) Of(name string) *Path {
	known, ok := v.paths.Load(name)
	if !ok {
		known, _ = v.paths.LoadOrStore(name, v.classify(name))
	}
	return known.(*Path)
}

func (v *Inventory) classify(name string) *Path {
	repo, inside := Unmount(name)
	governing := v.Policy
	if repo != "" {
		governing = v.policyFor(repo)
	}
	p := &Path{Repo: repo, Owner: governing.Owner(inside, "")}
	p.Ignored, _ = governing.Ignored(inside)
	if repo != "" && policy.IsLibrary(v.Policy.Policy(), repo) {
		p.InLibrary, p.Owner = true, ""
		if describesOwnRunning(inside) && !slices.Contains(v.Policy.Policy().Deployments, repo) {
			p.Ignored = "no part of the library"
		}
	}
	// A build file that is written in a programming language is still a build file.
	if !manifest.Reads(inside) {
		language, known := lang.Of(inside)
		p.Role, p.Language = RoleOf(language, known), language
	} else if repo != "" || !v.Policy.IsCore(name) {
		p.Role = fact.Manifest
	}
	return p
}

// describesOwnRunning reports a file, such as a compose file for tests, that says how a
// library's own repository runs. What a JVM build packs goes to the library's users.
func describesOwnRunning(name string) bool {
	return manifest.Reads(name) && !IsBuild(name) && path.Ext(name) != ".proto" && !strings.Contains(name, "src/main/resources/")
}

// IsBuild reports a file that makes its folder a project.
func IsBuild(name string) bool {
	const builds = " package.json go.mod cargo.toml pom.xml build.gradle build.gradle.kts build.sbt pyproject.toml setup.cfg requirements.txt pipfile gemfile composer.json mix.exs "
	return spell.Among(builds, strings.ToLower(path.Base(name))) || spell.Among(" .csproj .fsproj .gemspec ", path.Ext(name))
}

func (v *Inventory) policyFor(repo string) *policy.Index {
	known, ok := v.others.Load(repo)
	if !ok {
		known, _ = v.others.LoadOrStore(repo, policy.NewIndex(v.Policy.Policy(), repo))
	}
	return known.(*policy.Index)
}

// RoleOf is the role of code in a language, if that is known.
func RoleOf(language lang.Language, known bool) fact.Role {
	switch {
	case !known:
		return ""
	case language.Support == lang.Script:
		return fact.Script
	}
	return fact.Source
}

// IsCode reports source or a script, by its name.
func (p *Path) IsCode() bool { return p.Role == fact.Source || p.Role == fact.Script }

// IsJudged reports a file of this repository, or of one of its libraries, that the policy does not exempt.
// Exempt code still counts for a node that reaches it.
func (p *Path) IsJudged() bool { return p.Ignored == "" && (p.Repo == "" || p.InLibrary) }

// MayHaveShebang reports whether only its first line can tell a file's role.
func MayHaveShebang(name string) bool { return !strings.Contains(path.Base(name), ".") }

// MayBeJudgedCode reports a judged file that is code by its name, or may be by its first line.
func (v *Inventory) MayBeJudgedCode(name string) bool {
	p := v.Of(name)
	return p.IsJudged() && (p.IsCode() || p.Role == "" && MayHaveShebang(name))
}

// Nodes are the ids of all the nodes, sorted.
func (v *Inventory) Nodes() []string { return v.nodes }

// Owner is the node that owns a path, or "".
func (v *Inventory) Owner(name string) string {
	if strings.HasPrefix(name, Mount+"/") {
		return v.Of(name).Owner
	}
	// Many paths are asked only for this, which takes far less than to classify them.
	known, ok := v.owners.Load(name)
	if !ok {
		known, _ = v.owners.LoadOrStore(name, v.Policy.Owner(name, ""))
	}
	return known.(string)
}

// OwnerAt is the node that owns a declaration, which a file#Symbol mapping may set apart.
func (v *Inventory) OwnerAt(name, symbol string) string {
	if v.Policy.HasSymbols() && v.Of(name).Repo == "" {
		return v.Policy.Owner(name, symbol)
	}
	return v.Owner(name)
}

// Owners are the node that has a file, or "", and those that have symbols of it.
func (v *Inventory) Owners(name string) []string {
	owners := []string{v.Owner(name)}
	if v.Policy.HasSymbols() && v.Of(name).Repo == "" {
		for _, mapping := range v.Policy.Symbols(name) {
			owners = append(owners, mapping.Node)
		}
	}
	return owners
}

// Named is the one node that a host denotes, or "".
func (v *Inventory) Named(host string) string {
	if nodes := v.Policy.NodesAt(host, 0); len(nodes) == 1 {
		return nodes[0]
	}
	return ""
}

// Mount is the folder under which the files of other repositories appear, each in
// a folder of its name. Git allows no such folder, so nothing can clash with it.
const Mount = ".git"

// Unmount splits a path under [Mount]. The repository is "" for any other path.
func Unmount(name string) (repo, inside string) {
	rest, ok := strings.CutPrefix(name, Mount+"/")
	if !ok {
		return "", name
	}
	repo, inside, _ = strings.Cut(rest, "/")
	return strings.ReplaceAll(repo, `\`, "/"), inside
}

// MountName is the folder in [Mount] of another repository, whose name may have slashes.
func MountName(repo string) string { return strings.ReplaceAll(repo, "/", `\`) }
