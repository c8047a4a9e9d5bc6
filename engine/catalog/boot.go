package catalog

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// A Boot is how a framework starts. It loads some files by their places alone, in every
// process of an application, be that its web server, a worker or a scheduler.
type Boot struct {
	// Extension is that of the application's source, and Builds are the files that mark its root.
	Extension, Builds string
	// Files are globs that end the paths of the files that it loads.
	Files []string
	// Declares, if set, is a name that such a file has, unless it takes over another's names whole.
	Declares string
	// Words, if set, are those of which a process's source has one. Launchers are the commands that start one.
	Words, Launchers string
	// CallsMethods is set where it also runs the methods of the classes in those files.
	CallsMethods bool
}

// Boots are those of Rails, Django and Laravel.
var Boots = [...]Boot{
	{
		Extension: ".rb", Builds: "Gemfile", Launchers: "rails sidekiq puma rake",
		Files: []string{"config/application.rb", "config/initializers/**/*.rb", "config/environments/{production,staging}.rb"},
	},
	{
		Extension: ".py", Builds: "pyproject.toml requirements.txt Pipfile setup.py", Launchers: "celery gunicorn uwsgi daphne manage.py",
		Files: []string{"*settings*.py", "settings/*.py"}, Declares: "INSTALLED_APPS", Words: "django celery rest_framework",
	},
	{Extension: ".php", Builds: "artisan", Launchers: "artisan", Files: []string{"config/*.php", "app/Providers/*.php"}, CallsMethods: true},
}

// Loads reports whether a file lies where the framework loads one.
func (b *Boot) Loads(file string) bool {
	return path.Ext(file) == b.Extension && !spell.HasWord(" test tests testing ", path.Base(file)) &&
		slices.ContainsFunc(b.Files, func(glob string) bool { return doublestar.MatchUnvalidated("**/"+glob, file) })
}
