package repository

import (
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/helmfile"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// Leftovers are what the chosen paths hold that becomes an app only when the user says so.
type Leftovers struct {
	Helmfiles, Charts, Kustomizations []string

	in *provider.Input
}

// Leftovers is for a repository in which no app was found.
func (r *Repository) Leftovers() Leftovers {
	from := slices.DeleteFunc(slices.Clone(r.from), func(path string) bool { return path == "-" })
	in := &provider.Input{Workspace: r.Workspace, From: from, Exclude: r.Config.Exclude}
	l := Leftovers{Charts: in.Charts(), in: in}
	if !r.flags.Helmfile {
		l.Helmfiles = helmfile.Seen(in)
	}
	files, _ := in.Files() // finding the apps has reported a path that cannot be read
	for _, root := range kustomize.Fetching(r.Workspace, nil).Roots(files) {
		if !root.IsComponent {
			l.Kustomizations = append(l.Kustomizations, root.Dir)
		}
	}
	return l
}

// Releases are those that the charts' files suggest.
func (l Leftovers) Releases() []target.Target {
	return slices.Concat(lists.Map(l.Charts, l.in.GuessReleases)...)
}

// advice says in a sentence each what was seen, and how to make apps of it.
func (l Leftovers) advice() (sentences []string) {
	say := func(names []string, noun, rest string) {
		if len(names) > 0 {
			seen := fmt.Sprintf("Saw %s, such as %s. ", output.Count(len(names), noun), names[0])
			if len(names) == 1 {
				seen = fmt.Sprintf("Saw the %s %s. ", noun, names[0])
			}
			sentences = append(sentences, seen+rest)
		}
	}
	say(l.Helmfiles, "helmfile", "A helmfile can run commands, so add --helmfile if you trust this repository.")
	say(l.Charts, "chart", "Nothing here says how a chart is installed; helm valtrace init proposes releases.")
	if len(l.Kustomizations) > 0 {
		const rest = "Nothing here deploys one, so add --from %s, or let helm valtrace init list them all."
		say(l.Kustomizations, "kustomization", fmt.Sprintf(rest, followup.Quote(l.Kustomizations[0])))
	}
	if sentences == nil {
		files, _ := l.in.Files()
		const none = "Saw %s. An app is an Argo CD Application, a Flux Kustomization or HelmRelease, a kustz.yml, " +
			"a kustomization that --from names, or a release in %s."
		sentences = append(sentences, fmt.Sprintf(none, output.Count(len(files), "file"), config.FileName))
	}
	if len(l.in.Exclude) > 0 {
		sentences = append(sentences, "Nothing was looked for in the paths under exclude in "+config.FileName+".")
	}
	return sentences
}

// hiddenApps names what would make apps, if more were known.
func hiddenApps(gaps []target.Gap) (sentences []string) {
	for _, gap := range gaps {
		if gap.HidesApps && !gap.OnlyEdits && gap.Declared != nil {
			seen := fmt.Sprintf("Saw %s at %s, but %s.", gap.App, gap.Declared.Origin, gap.Reason)
			sentences = lists.AppendNew(sentences, seen)
		}
	}
	return sentences
}
