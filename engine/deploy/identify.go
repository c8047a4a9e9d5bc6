package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// names are the loose spellings of the components: their ids and folders. A
// spelling that two share denotes neither.
type names struct {
	folded, stems guess.Spellings
	// below has the component under each folder, as for one mapped at orders/src.
	below guess.Spellings
}

func (d *Deployment) indexNames() *names {
	n := &names{folded: guess.Spellings{}, stems: guess.Spellings{}, below: guess.Spellings{}}
	for _, component := range d.graph.Nodes() {
		n.folded.Claim(spell.Fold(component), component)
		for _, root := range d.graph.Policy.Roots(component) {
			n.folded.Claim(spell.Fold(path.Base(root)), component)
			n.stems.Claim(guess.Stem(path.Base(root)), component)
			n.stems.Claim(guess.Stem(component), component)
			for folder := range ancestors(root) {
				n.below.Claim(folder, component)
			}
		}
	}
	return n
}

// exactly is the component that has a name, as a host, an id or a folder.
func (s *state) exactly(name string) string {
	if name == "" {
		return ""
	}
	return cmp.Or(s.Named(strings.ToLower(name)), s.names().folded[spell.Fold(name)])
}

// loosely is the component with source that a name such as orders-v2 is about.
func (s *state) loosely(name string) string { return s.names().stems[guess.Stem(name)] }

// byEnding also allows for a prefix, as in the image shop-demo-orders.
func (s *state) byEnding(name string) string {
	for {
		if component := s.loosely(name); component != "" {
			return component
		}
		i := strings.IndexAny(name, "-_")
		if i < 0 {
			return ""
		}
		name = name[i+1:]
	}
}

// identify finds the component that a workload runs, best evidence first.
func (s *state) identify(w *workload) string {
	var named string
	for _, name := range w.names {
		named = cmp.Or(named, s.exactly(name))
	}
	built := cmp.Or(s.builtFrom(w.context, w.dockerfile), s.composed().images[w.image])
	if w.image == "" && w.context == "" && named == "" && len(w.names) > 0 {
		built = s.composed().services[w.names[0]]
	}
	// One build may hold several programs, but a name alone does not outweigh a build from elsewhere.
	isInBuild := func(root string) bool {
		return built == "" || w.context == "" || w.context == "." || strings.HasPrefix(root+"/", w.context+"/")
	}
	if named != "" && w.Container == "" && slices.ContainsFunc(s.Policy.Roots(named), isInBuild) {
		return named
	}
	if built != "" {
		return built
	}
	if guess.StoreImage(path.Base(w.image)) != "" {
		return named
	}
	return cmp.Or(s.loosely(w.Container), named, s.resembled(w))
}

func (s *state) resembled(w *workload) string {
	image := path.Base(w.image)
	found := s.loosely(image)
	if exact := s.exactly(image); found == "" && len(s.Policy.Roots(exact)) > 0 {
		found = exact
	}
	for _, name := range slices.Concat(w.names, []string{w.labels["app.kubernetes.io/component"], w.labels["app.kubernetes.io/name"], w.labels["app"]}) {
		found = cmp.Or(found, s.loosely(name))
	}
	// An image of the same name shows that the prefix is the maker's, not another program's.
	if ending := s.byEnding(image); found == "" && (len(w.names) == 0 || s.byEnding(w.names[0]) == ending || strings.Contains(w.image, "/")) {
		return ending
	}
	return found
}

// builtFrom is the component whose source an image is built from.
func (s *state) builtFrom(context, dockerfile string) string {
	if context == "" {
		return ""
	}
	return cmp.Or(s.Owner(dockerfile), s.Owner(path.Join(context, "Dockerfile")), s.names().below[context])
}

// imageName drops an image's tag or digest.
func imageName(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		return image[:colon]
	}
	return image
}

// composed is what the files that build images say. They are few, and the
// only link from an image's name to its source, so all are read.
type composed struct {
	files []string
	// images has the component that each image is built from.
	images guess.Spellings
	// services has the same for each service, which an override file names without its build.
	services guess.Spellings
	// imagesOf is the reverse of images.
	imagesOf map[string][]string
}

func (s *state) indexCompose() *composed {
	c := &composed{services: guess.Spellings{}, images: guess.Spellings{}, imagesOf: map[string][]string{}}
	for _, file := range s.d.outlines.Having(s.r, buildsLabel) {
		c.files = append(c.files, file)
		symbols := s.composeVariables(file)
		for _, w := range s.config(file).Workloads {
			context, dockerfile := buildPaths(file, &w, symbols)
			image := imageName(plain(w.Image, symbols))
			if context != "" {
				c.services.Claim(strings.ToLower(w.Name.Text), s.builtFrom(context, dockerfile))
			}
			if context != "" && image != "" {
				c.images.Claim(image, s.builtFrom(context, dockerfile)) // some tell their images apart by tag alone
			}
		}
	}
	for _, image := range sortedKeys(c.images) {
		c.imagesOf[c.images[image]] = append(c.imagesOf[c.images[image]], image)
	}
	return c
}

func buildPaths(file string, w *summary.Workload, symbols resolveFunc) (context, dockerfile string) {
	if context = plain(w.Context, symbols); context == "" {
		return "", ""
	}
	context = path.Join(path.Dir(file), context)
	return context, path.Join(context, plain(w.Dockerfile, symbols))
}
