package plan

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/helm/live"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/lists"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

const (
	ruleLost     = "override-lost"
	ruleObsolete = "override-obsolete"
)

// Dangers lists the kinds of danger, worst first.
func Dangers() []diag.Rule {
	return []diag.Rule{
		{Name: schema.Rule, Finds: "Helm will refuse the upgrade, because of the schema"},
		{Name: probe.RuleRender, Finds: "Helm will refuse the upgrade, because of a template"},
		{Name: report.RuleNotChecked, Finds: "Values that could not be read, so that this plan is not complete"},
		{Name: risk.APINotServed, Finds: "APIs that this cluster does not serve"},
		{Name: risk.ImmutableField, Finds: "Changes that the API server will refuse"},
		{Name: live.RuleConflict, Finds: "Conflicts with other managers, which will stop the upgrade"},
		{Name: live.RuleOverwritten, Finds: "Changes by hand that will be lost"},
		{Name: ruleLost, Finds: "Overrides that will be lost"},
		{Name: "default-held-back", Finds: "New defaults that will not arrive"},
		{Name: "null-ignored", Finds: "Nulls that will delete nothing"},
		{Name: ruleObsolete, Finds: "Overrides of keys that the new chart does not have"},
	}
}

// Dangers finds those in the values. defaults are those of the release's chart, and show spells a value, masked.
func (p *Plan) Dangers(
	ctx context.Context, changes []release.Change, defaults map[string]any, schemas *schema.Set,
	show func(values.Path, any) string,
) diag.List {
	var violations diag.List
	if !p.flags.SkipSchema {
		violations = schemas.Check(p.Trace, show)
	}
	return slices.Concat(
		violations,
		p.unreadLayers(),
		p.lostOverrides(changes, show),
		p.heldBackDefaults(show),
		p.ignoredNulls(show),
		p.obsoleteOverrides(ctx, defaults, schemas),
	).Sorted()
}

func (p *Plan) unreadLayers() diag.List {
	return lists.Map(p.given.Unread, func(note string) *diag.Finding {
		return diag.Warnf(diag.Origin{}, "%s", note).Under(report.RuleNotChecked, "").
			Fix("give the values in a form that can be read, such as -f secrets://FILE with the helm-secrets plugin")
	})
}

func spell(tree map[string]any, path values.Path, show func(values.Path, any) string) string {
	if value, ok := values.Lookup(tree, path); ok {
		return show(path, value)
	}
	return "unset"
}

func (p *Plan) lostOverrides(changes []release.Change, show func(values.Path, any) string) diag.List {
	var found diag.List
	for _, change := range changes {
		if change.Cause != release.ByDropping || p.given.Root.Find(change.Path...) != nil {
			continue
		}
		// A global is lost once, and not again in each subchart.
		if _, wasSet := values.Lookup(p.From.User, change.Path); !wasSet && slices.Contains(change.Path[1:], "global") {
			continue
		}
		now, next := spell(p.From.All, change.Path, show), spell(p.Trace.Values, change.Path, show)
		found.Add(diag.Warnf(p.From.Origin(), "%s is %s, and will be %s", change.Key, now, next).
			Under(ruleLost, change.Key).
			Fix("give them again or add --reset-then-reuse-values; if the loss is meant, add --accept KEY"))
	}
	return found
}

func (p *Plan) heldBackDefaults(show func(values.Path, any) string) diag.List {
	var found diag.List
	for _, change := range values.Diff(p.Trace.Values, p.fresh.Values) {
		if given := p.given.Root.Find(change.Path...); given != nil && given.Kind == values.Null {
			continue
		}
		origin := p.fresh.Cause(change.Path)
		onlyNulls := change.From == nil && change.To == nil
		if change.Change == values.Removed || onlyNulls || origin.Via == diag.ViaGlobal {
			continue
		}
		kept, fresh := spell(p.Trace.Values, change.Path, show), spell(p.fresh.Values, change.Path, show)
		found.Add(diag.Warnf(origin, "%s stays %s, and the new chart has %s", change.Key, kept, fresh).
			Under("default-held-back", change.Key).Fix("use --reset-then-reuse-values in place of --reuse-values"))
	}
	return found
}

func (p *Plan) ignoredNulls(show func(values.Path, any) string) diag.List {
	var found diag.List
	for _, key := range p.given.Root.Keys() {
		if kept, _ := values.Lookup(p.Trace.Values, key.Path); key.Value == nil && kept != nil {
			found.Add(diag.Warnf(key.Origin, "%s will be %s", key.Key, show(key.Path, kept)).
				Under("null-ignored", key.Key).
				Fix("the null is spent on the release's own value; give all values, with --reset-values"))
		}
	}
	return found
}

func (p *Plan) obsoleteOverrides(ctx context.Context, defaults map[string]any, schemas *schema.Set) diag.List {
	var found diag.List
	for _, stray := range lint.Strays(ctx, p.fresh, schemas) {
		message := "%s is not a key of %s"
		if _, had := values.Lookup(defaults, stray.Path); had {
			message = "%s is no longer a key of %s"
		} else if !stray.Sure {
			continue
		}
		found.Add(diag.Warnf(stray.Node.Origin, message, stray.Path, p.fresh.Chart.Label()).
			Under(ruleObsolete, stray.Path.String()).
			Fix("look in the chart's upgrade notes for where these have moved"))
	}
	return found
}
