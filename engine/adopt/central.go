package adopt

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// DraftCentral drafts one policy for many repositories, which are given by their names.
//
// It first surveys them as the folders of one tree, which finds the nodes and the
// calls between them, and shows which repositories deploy the others or are their
// libraries. It then reads each repository alone under that draft, as a check
// would, and declares whatever more that finds. So the draft refuses nothing that stands.
func DraftCentral(ctx context.Context, observer *observe.Observer, repos map[string]tree.Tree) (*Draft, error) {
	account, folders := &Account{names: map[string]string{}}, map[string]tree.Tree{}
	for name, files := range repos {
		account.names[folderOf(name)], folders[folderOf(name)] = name, files
	}
	whole := observe.Request{Landing: &tree.Landing{Base: tree.Empty, Head: tree.Mount(tree.Empty, "", folders)}, Scope: observe.Calls}
	s, err := NewSurvey(ctx, observer, whole, "account")
	if err != nil {
		return nil, err
	}
	d, err := s.Draft(ctx)
	if err != nil {
		return nil, err
	}
	reached, err := observer.Reached(ctx, s.request(d.Tree()))
	if err != nil {
		return nil, err
	}
	account.Deployments, account.Libraries = account.namesOf(s.deploymentFolders(d)), account.namesOf(s.libraryFolders(d, reached))
	d.Account = account
	d.shareIgnored()
	d.Unmapped = slices.DeleteFunc(d.Unmapped, func(name string) bool {
		folder, _ := topOf(name)
		return slices.Contains(account.Libraries, account.names[folder])
	})
	for _, name := range slices.Sorted(maps.Keys(repos)) {
		if err := d.declareWhatStands(ctx, observer, repos, name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	d.noteOwnPolicies(s.files)
	return d, nil
}

// An Account is the repositories of a central draft. Each path in the draft starts with the folder of one.
type Account struct {
	Deployments, Libraries []string
	// Ungoverned are those in which nothing was found to govern.
	Ungoverned []string
	// names are by folder.
	names map[string]string
}

// folderOf keeps a project of a GitLab subgroup at the top.
func folderOf(repo string) string { return strings.ReplaceAll(repo, "/", "--") }

// topOf splits a path into its first folder and the rest, which is "." for none.
func topOf(name string) (folder, inside string) {
	folder, inside, _ = strings.Cut(name, "/")
	return folder, cmp.Or(inside, ".")
}

func (a *Account) namesOf(folders map[string]bool) (names []string) {
	for folder := range folders {
		names = append(names, a.names[folder])
	}
	slices.Sort(names)
	return names
}

// homes has the top folders that hold each node's code, by its id.
func (d *Draft) homes() map[string][]string {
	homes := map[string][]string{}
	for _, node := range d.Nodes {
		for _, dir := range node.Paths {
			folder, _ := topOf(dir)
			homes[node.ID] = append(homes[node.ID], folder)
		}
	}
	return homes
}

// deploymentFolders are the repositories that run the code of another, or that hold no
// node's code and run or provision anything. A service's own compose file makes it neither.
func (s *Survey) deploymentFolders(d *Draft) map[string]bool {
	homes, found := d.homes(), map[string]bool{}
	hasCode := setOf(slices.Concat(slices.Collect(maps.Values(homes))...))
	for _, deployed := range s.deployed {
		folder, _ := topOf(deployed.File)
		node := cmp.Or(s.known(deployed), s.byHost[deployed.Component], &Node{})
		runsAnother := len(homes[node.ID]) > 0 && !slices.Contains(homes[node.ID], folder)
		if !hasCode[folder] || runsAnother && !isForDevelopers(deployed) {
			found[folder] = true
		}
	}
	for _, asset := range s.provisioned {
		if folder, _ := topOf(asset.Site.Path); !hasCode[folder] {
			found[folder] = true
		}
	}
	return found
}

// libraryFolders are the repositories with shared code that a node of another reaches,
// and those with no program whose projects another build depends on.
func (s *Survey) libraryFolders(d *Draft, reached map[string][]string) map[string]bool {
	homes, found := d.homes(), map[string]bool{}
	for node, files := range reached {
		for _, file := range files {
			if folder, _ := topOf(file); !slices.Contains(homes[node], folder) {
				found[folder] = true
			}
		}
	}
	isUsed, hasProgram := map[string]bool{}, map[string]bool{}
	for _, p := range s.projects {
		folder, _ := topOf(p.dir)
		isUsed[folder], hasProgram[folder] = isUsed[folder] || p.isUsed, hasProgram[folder] || p.starts
	}
	for folder := range isUsed {
		if isUsed[folder] && !hasProgram[folder] {
			found[folder] = true
		}
	}
	return found
}

// shareIgnored makes the globs start at a repository's root. They then hold in every
// repository, so one that would hide a node's folder in any is left out.
func (d *Draft) shareIgnored() {
	mapped := map[string]bool{}
	for _, node := range d.Nodes {
		for _, dir := range node.Paths {
			_, inside := topOf(dir)
			mapped[inside] = inside != "."
		}
	}
	var globs []string
	for _, glob := range d.Ignored {
		_, inside := topOf(strings.TrimSuffix(glob, "/**"))
		if inside != "." && !within(mapped, inside) && !holdsAny(inside, mapped) {
			globs = append(globs, inside+"/**")
		}
	}
	slices.Sort(globs)
	d.Ignored = slices.Compact(globs)
}

// declareWhatStands adds the calls, accesses and imports that one repository shows under the draft, and that it lacks.
func (d *Draft) declareWhatStands(ctx context.Context, observer *observe.Observer, repos map[string]tree.Tree, name string) error {
	central := d.Tree()
	snapshot, err := observer.Observe(ctx, observe.Request{
		Landing: &tree.Landing{Base: tree.Empty, Head: repos[name]}, Scope: observe.Calls, Repo: name, Policy: tree.Empty,
		Elsewhere: func(other string) (tree.Tree, string, error) {
			if other == policy.CentralRepo {
				return central, "", nil
			} else if repos[other] == nil {
				return nil, "", fs.ErrNotExist
			}
			return repos[other], "", nil
		},
	})
	if err != nil {
		return err
	}
	if snapshot.Base.Policy == nil {
		d.Account.Ungoverned = append(d.Account.Ungoverned, name)
		return nil
	}
	graph := GraphOf(snapshot)
	calls := slices.DeleteFunc(graph.Edges, func(e Edge) bool { return e.Declared })
	accesses := slices.DeleteFunc(graph.Accesses, func(a Access) bool { return a.Declared })
	for _, edge := range slices.Concat(calls, grantsFor(accesses)) {
		edge.Place = Place{Path: path.Join(folderOf(cmp.Or(edge.Repo, name)), edge.Path), Line: edge.Line}
		d.declare(edge)
	}
	for _, edge := range undeclaredImports(snapshot) {
		if edge.Path = path.Join(folderOf(name), edge.Path); !slices.ContainsFunc(d.Edges, edge.joinsSame) {
			d.Imports = append(d.Imports, edge)
		}
	}
	return nil
}

// noteOwnPolicies warns of each repository whose own config the central one would overrule.
func (d *Draft) noteOwnPolicies(files []string) {
	for _, file := range files {
		folder, inside := topOf(file)
		if name := d.Account.names[folder]; isConfig(inside) && !slices.Contains(d.Account.Ungoverned, name) {
			d.Gaps = append(d.Gaps, fmt.Sprintf("%s has a policy of its own, which can only add to a central one. Move its waivers and ignored paths here.", name))
		}
	}
}
