package infra

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A wiring joins resources to the workloads that use them.
type wiring struct {
	*reader
	// workloads are those of each function and task. Of a task's containers, the
	// first is the one that answers for its role.
	workloads map[*resource]*Workload
	// holders are the workloads that assume each role.
	holders map[*resource][]holder
	// deadLetters are the names of the assets that receive what has failed.
	deadLetters map[string]bool
}

// A holder is a workload, and the places that give it a role.
type holder struct {
	*Workload
	trace []fact.Step
}

func (r *reader) wire() {
	w := &wiring{reader: r, workloads: map[*resource]*Workload{}, holders: map[*resource][]holder{}, deadLetters: map[string]bool{}}
	for _, res := range r.resources {
		switch {
		case res.isSource(function):
			w.addFunction(res)
		case res.isSource(task):
			w.addTask(res)
		}
	}
	for _, res := range r.resources {
		if !res.isLookup || res.isModule() {
			w.grantFrom(res)
			w.feedFrom(res)
		}
	}
	for _, res := range r.byClass[asset] {
		if name := res.name(); res.isSource(asset) {
			r.Assets = append(r.Assets, Asset{Kind: res.kind, Name: name.text, Service: res.service, DeadLetters: w.deadLetters[name.text], Site: res.at})
		}
	}
}

func (w *wiring) addFunction(res *resource) {
	props := res.props
	workload := &Workload{Site: res.at, Trace: slices.Clone(res.callers)}
	image := cmp.Or(props.get("ImageUri"), props.get("Code").get("ImageUri"))
	workload.name(imageName(image), props.get("FunctionName"), text(res.label, res.at), props.get("Service"))
	workload.setEnvironment(cmp.Or(props.get("environment_variables"), props.get("Environment").get("Variables")))
	w.locateCode(workload, res)
	w.Workloads, w.workloads[res] = append(w.Workloads, workload), workload
	w.holders[res] = []holder{{Workload: workload}} // a module is its own function's role
	w.assume(workload, props.get("Role", "lambda_role"))
}

func (w *wiring) addTask(res *resource) {
	containers := structured(res.props.get("ContainerDefinitions")).each()
	rank := func(container *value) int {
		switch {
		case container.get("essential").isFalse(), container.get("firelensConfiguration") != nil:
			return 2
		case container.get("portMappings") == nil:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(containers, func(a, b *value) int { return rank(a) - rank(b) })
	if len(containers) == 0 {
		containers = []*value{unknown(res.at)}
	}
	for i, container := range containers {
		workload := &Workload{Site: container.at, Trace: slices.Clone(res.callers)}
		workload.name(imageName(container.get("image")), container.get("name"))
		var environment record
		for _, variable := range container.get("environment").each() {
			environment.set(variable.get("name").String(), variable.get("value"))
		}
		workload.setEnvironment(environment.object(container.at))
		w.Workloads = append(w.Workloads, workload)
		if i == 0 {
			workload.name(res.props.get("family"), text(res.label, res.at))
			w.assume(workload, res.props.get("TaskRoleArn"))
		}
	}
}

func (w *wiring) assume(workload *Workload, written *value) {
	if assumed := w.find(written, role); assumed != nil {
		w.holders[assumed] = append(w.holders[assumed], holder{workload, written.steps("gives the role to the workload")})
	}
}

func (workload *Workload) name(names ...*value) {
	for _, name := range names {
		if spell.Fold(name.String()) != "" {
			workload.Names = append(workload.Names, name.text)
		}
	}
}

// imageName drops an image's registry, namespace, tag and digest.
func imageName(image *value) *value {
	if !image.is(textKind) {
		return nil
	}
	name, _, _ := strings.Cut(image.text, "@")
	name, _, _ = strings.Cut(path.Base(name), ":")
	return text(name, image.at)
}

func (workload *Workload) setEnvironment(variables *value) {
	for key, v := range variables.members() {
		if v.is(textKind) && key != "" && key != fact.Hole {
			workload.Env = append(workload.Env, Setting{Key: key, Value: v.text, Site: v.at, Trace: v.trace})
		}
	}
}

// locateCode follows a function's package back to the folder that it is made from.
func (w *wiring) locateCode(workload *Workload, res *resource) {
	props := res.props
	code := props.get("CodeUri", "filename", "source_path", "local_existing_package", "s3_key", "Code")
	if code.is(listKind) && len(code.items) > 0 {
		code = code.each()[0]
	}
	if code.is(objectKind) {
		code = code.get("path", "S3Key")
	}
	workload.Trace = append(workload.Trace, code.steps("names the code")...)
	// An object in S3 may hold an archive, which holds the source.
	for range 2 {
		if packer := w.packerOf(code, res.dir); packer != nil {
			source := packer.props.get("source_dir", "source_file", "source")
			workload.Trace, code = append(workload.Trace, source.steps("packs the code")...), source
		}
	}
	switch file := localPath(res.dir, code.String()); {
	case slices.Contains([]string{".zip", ".jar", ".war"}, path.Ext(code.String())):
		workload.Archive = file
		workload.name(text(spell.Stem(code.text), code.at))
	case file != "":
		workload.Code = w.handlerIn(file, props.get("Handler").String())
	case code == nil && res.typ == samFunction && props.get("InlineCode", "ImageUri") == nil:
		workload.Code = w.handlerIn(res.dir, props.get("Handler").String())
	}
}

// packerOf returns the resource that makes a package: the one that it is an attribute
// of, or that writes to the same path.
func (w *wiring) packerOf(code *value, dir string) *resource {
	if !code.is(textKind) {
		return nil
	}
	if code.resource != nil && code.resource.class == archive {
		return code.resource
	}
	for _, packer := range w.byClass[archive] {
		if output := packer.props.get("output_path"); packer.dir == dir && output != nil && path.Clean(output.text) == path.Clean(code.text) {
			return packer
		}
	}
	return nil
}

// handlerIn returns the file that a handler names below a folder of code: src/app.run
// or pkg.app.run, and for Go a binary's path. Failing that it returns the handler's
// own folder, or the code's.
func (w *wiring) handlerIn(code, handler string) string {
	if path.Ext(code) != "" && len(w.files.List(code)) == 0 && slices.Contains(w.files.List(path.Dir(code)), code) {
		return code
	}
	module := strings.TrimSuffix(handler, path.Ext(handler))
	for _, written := range []string{module, strings.ReplaceAll(strings.TrimPrefix(module, "./"), ".", "/")} {
		stem := localPath(code, written)
		if stem == "" {
			continue
		}
		for _, file := range w.files.List(path.Dir(stem)) {
			if strings.TrimSuffix(file, path.Ext(file)) == stem {
				return file
			}
		}
	}
	return cmp.Or(localPath(code, path.Dir(handler)), code)
}
