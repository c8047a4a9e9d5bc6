package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A fileIndex sorts the config files by their paths alone.
type fileIndex struct {
	all []string
	// owned are those in each component's folders, and inFolder those in each folder.
	owned, inFolder map[string][]string
	// served are the files that a config server hands to each component.
	served  map[string][]string
	serving map[string]bool // the folders that hold such files
	// servable are the other files that it may hand to an application of their name.
	servable []string
	// namesakes are the files of no component in a folder named as one, such as deploy/gateway.
	namesakes map[string][]string
	charts    map[string]bool
	// builds are the build files of Java and .NET modules, by the folded name of their folder.
	builds map[string][]string
	// templates are by the name of the file that is made from each.
	templates map[string][]string
}

func (s *state) indexFiles() *fileIndex {
	v := &fileIndex{
		all: s.Manifests(s.r), owned: map[string][]string{}, inFolder: map[string][]string{},
		served: map[string][]string{}, serving: map[string]bool{}, charts: map[string]bool{},
		namesakes: map[string][]string{}, builds: map[string][]string{}, templates: map[string][]string{},
	}
	for _, file := range v.all {
		folder, owner := path.Dir(file), s.Owner(file)
		v.inFolder[folder] = append(v.inFolder[folder], file)
		if name := manifest.RenderedName(file); name != "" {
			v.templates[name] = append(v.templates[name], file)
		}
		if path.Base(file) == "Chart.yaml" {
			v.charts[folder] = true
		}
		// An installer renders the templates in templates/orders for orders, and not for itself.
		namesake := s.Named(strings.ToLower(path.Base(folder)))
		if namesake != "" && namesake != owner && manifest.RenderedName(file) != "" && rendererFolder(file) != "" {
			owner = ""
		}
		if owner == "" && !isModuleBuild(file) {
			v.namesakes[namesake] = append(v.namesakes[namesake], file)
		}
		if isModuleBuild(file) {
			v.builds[spell.Fold(path.Base(folder))] = append(v.builds[spell.Fold(path.Base(folder))], file)
		}
		if receiver := s.receiver(file, owner); receiver != "" {
			v.served[receiver], v.serving[folder] = append(v.served[receiver], file), true
			continue
		}
		v.owned[owner] = append(v.owned[owner], file)
		if isServable(file, owner) {
			v.servable = append(v.servable, file)
			if owner != "" || strings.HasPrefix(path.Base(file), "application") {
				v.serving[folder] = true
			}
		}
	}
	return v
}

// under lists the config files in a folder and below, or the one file at a path.
func (v *fileIndex) under(name string) []string {
	if name == "." {
		return v.all
	}
	if _, ok := slices.BinarySearch(v.all, name); ok {
		return []string{name}
	}
	start, _ := slices.BinarySearch(v.all, name+"/")
	end, _ := slices.BinarySearch(v.all, name+"0") // '0' follows '/'
	return v.all[start:end]
}

// unitOf is the chart that a file is part of, or else the file itself.
func (v *fileIndex) unitOf(file string) string {
	for folder := range ancestors(file) {
		inTemplates := strings.HasPrefix(file, path.Join(folder, "templates")+"/")
		if v.charts[folder] && (inTemplates || isChartFile(file)) {
			return folder
		}
	}
	return file
}
