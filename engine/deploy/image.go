package deploy

import (
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// image adds what a Dockerfile sets, runs and copies in.
func (p *program) image(file string, image *summary.Workload) {
	builders := without(p.workloads, func(w *workload) bool { return w.dockerfile != file })
	arguments := buildArguments(builders)
	p.images = append(p.images, imageName(plain(image.Image, arguments)))
	last := map[string]summary.Binding{}
	for _, b := range image.Env {
		last[b.Key] = b
	}
	for _, name := range sortedKeys(last) {
		e := entry{tier: imaged, variable: true, own: true, symbols: arguments}.from(last[name], file)
		p.add(e)
		p.systemProperties(e)
	}
	p.run(command{image.Command, arguments, file, imaged})
	for _, input := range image.Inputs {
		copied := p.copiedFrom(input.Path.Text, file, builders)
		if owner := p.Owner(copied); (owner == "" || owner == p.component) && p.isCopiedSettings(copied, input.Target) {
			p.mount(copied, input)
		}
	}
}

// buildArguments gives a Dockerfile's arguments the values that its builders pass.
func buildArguments(builders []*workload) resolveFunc {
	return func(e *evaluation, ref summary.Value) []Setting {
		var found []Setting
		for _, w := range builders {
			if i := slices.IndexFunc(w.BuildArgs, func(b summary.Binding) bool { return b.Key == ref.Text }); i >= 0 {
				found = append(found, through(e.value(w.BuildArgs[i].Value, w.unit.symbols), step(w.file, w.BuildArgs[i].Span, "sets "+ref.Text))...)
			}
		}
		return found
	}
}

// copiedFrom locates the source of a COPY. Where nothing here builds the image,
// its context is the Dockerfile's folder or the root.
func (p *program) copiedFrom(source, dockerfile string, builders []*workload) string {
	if len(builders) > 0 {
		return path.Join(builders[0].context, source)
	}
	if beside := path.Join(path.Dir(dockerfile), source); p.r.Stat(beside) != tree.Absent {
		return beside
	}
	return source
}

// isCopiedSettings tells a settings file or folder from the libraries and build
// files that an image also copies. The node's own are loaded anyway, but for those
// that only their target shows to be settings.
func (p *program) isCopiedSettings(name, target string) bool {
	isOwn := p.Owner(name) == p.component
	switch {
	case isProxyFolder(target):
		return true
	case !p.exists(name):
		return !isOwn && (len(p.Policy.Roots(p.component)) == 0 || guess.NamesSettings(path.Base(name)) || containsAny(path.Base(name), "conf", "nginx"))
	case !manifest.Reads(name):
		return !p.Of(name).IsCode()
	case isOwn:
		return isExample(name) && manifest.Reads(target) && !isExample(target)
	}
	return p.config(name).Format != summary.Build
}
