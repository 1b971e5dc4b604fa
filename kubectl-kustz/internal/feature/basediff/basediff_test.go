package basediff

import (
	"cmp"
	"strings"
	"testing"

	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/review"
)

// apps reads words of the form FOLDER[@ENV][=NAME]. An app without a name cannot be read.
func apps(text string) (apps monorepo.Apps) {
	for word := range strings.FieldsSeq(text) {
		id, name, isReadable := strings.Cut(word, "=")
		dir, env, _ := strings.Cut(id, "@")
		app := &monorepo.App{}
		app.Label = monorepo.Label{ID: id, Config: dir + "/kustz.yml", Env: env}
		if isReadable {
			app.Project = &project.Project{Spec: &spec.Spec{}}
			app.Project.Spec.Name.Value = name
		}
		apps = append(apps, app)
	}
	return apps
}

func TestMatch(t *testing.T) {
	for _, test := range []struct{ name, base, head, want string }{
		{"by folder, whatever the name", "a=web b=db", "a=db b=web", "a>a b>b"},
		{"a folder has moved", "a=web", "b=web", "a>b"},
		{"each environment by itself", "a@dev=web", "b@prod=web", "a@dev> >b@prod"},
		{"namesakes move together", "a=web b=web", "c=web d=web", "a>c b>d"},
		{"an unreadable app has no name", "a", "b", "a> >b"},
	} {
		var got []string
		for _, p := range match(apps(test.base), apps(test.head)) {
			got = append(got, cmp.Or(p.From, &monorepo.App{}).ID+">"+cmp.Or(p.To, &monorepo.App{}).ID)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %v, want %s", test.name, got, test.want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	errors, warnings := diag.List{diag.Errorf(diag.Origin{}, "x")}, diag.List{diag.Warnf(diag.Origin{}, "x")}
	for _, test := range []struct {
		name            string
		app             review.App
		failed, differs bool
	}{
		{"only a finding", review.App{Findings: errors}, false, false},
		{"an object changes", review.App{Objects: []objectdiff.Object{{}}}, false, true},
		{"the work tree does not build", review.App{Failed: true, Findings: errors}, true, true},
		{"the base does not build", review.App{Failed: true, Findings: warnings}, false, true},
	} {
		report := review.Report{Apps: []review.App{test.app}}
		if Failed(report) != test.failed || Differs(report) != test.differs {
			t.Errorf("%s: failed: %v, differs: %v", test.name, Failed(report), Differs(report))
		}
	}
}
