package review

import (
	"bytes"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
)

// crdFiles returns the crds/ of a side, whatever its tool does with them.
func (s Side) crdFiles() map[string][]byte {
	if s.Trace == nil {
		return nil
	}
	return postrender.CRDFiles(s.Trace.Chart.Chart, s.Trace.Computed.Mounts)
}

// crdPolicy is what the new side's upgrade does.
func (c *comparison) crdPolicy() target.CRDPolicy {
	policy := c.To.After.CRDs.Upgrade
	if policy == target.CRDsCreatedOrApplied && c.To.Trace.Chart.Engine.Major() == 3 {
		return target.CRDsCreated
	}
	return policy
}

// showsCRDs is false where the change does nothing to the CRDs in the cluster, and none leaves the app.
func (c *comparison) showsCRDs() bool {
	switch old, now := c.From.After.CRDs, c.To.After.CRDs; {
	case c.From.Trace == nil:
		return !now.SkipInstall
	case c.To.Trace == nil || !now.AreDeployed():
		return old.AreDeployed()
	}
	return c.crdPolicy() != target.CRDsSkipped
}

// chooseCRDs picks the files of crds/ to compare. They can be megabytes, so those that stay the same are not read.
func (c *comparison) chooseCRDs() {
	if c.From.Deployed || c.To.Options.Cluster != nil {
		return
	}
	old, now := c.From.crdFiles(), c.To.crdFiles()
	isSwitched := c.From.After.CRDs.AreDeployed() != c.To.After.CRDs.AreDeployed()
	changed := map[string]bool{}
	for _, files := range []map[string][]byte{old, now} {
		for name := range files {
			if isSwitched || !bytes.Equal(old[name], now[name]) {
				changed[name] = true
			}
		}
	}
	isNewPolicy := c.hasBothSides() && len(now) > 0 && c.From.After.CRDs != c.To.After.CRDs
	switch {
	case len(changed) > 0 && c.showsCRDs():
		c.From.crds, c.To.crds = changed, changed
	case !c.hasBothSides():
	case len(changed) > 0 && !isSwitched:
		c.note("The chart's crds/ folder changes. It is not compared, because " + c.crdRule() + ".")
	case isNewPolicy:
		c.note("From now on " + c.crdRule() + ".")
	}
}

// crdRule says what the new side does with its crds/.
func (c *comparison) crdRule() string {
	if !c.To.After.CRDs.AreDeployed() {
		return "this release leaves that folder's CRDs out"
	}
	return map[target.CRDPolicy]string{
		target.CRDsSkipped:          "an upgrade of this release applies none of the CRDs in crds/",
		target.CRDsCreated:          "an upgrade of this release creates the new CRDs in crds/, and changes no other",
		target.CRDsCreatedOrApplied: "an upgrade changes the CRDs in crds/ only if the release uses server-side apply",
		target.CRDsApplied:          "an upgrade of this release applies the CRDs in crds/",
		target.CRDsOwned:            "the CRDs in crds/ are applied",
	}[c.crdPolicy()]
}

func (c *comparison) note(text string) {
	if !slices.Contains(c.app.Notes, text) {
		c.app.Notes = append(c.app.Notes, text)
	}
}

// addCRDs adds the files of crds/ that are compared, or that the steps see, to a render.
func (in inputs) addCRDs(r *rendering) error {
	needsAll := postrender.NeedsCRDs(in.after)
	if !in.after.CRDs.AreDeployed() || len(in.crds) == 0 && !needsAll {
		return nil
	}
	computed, err := in.engine.Predict(in.chart, in.user)
	if err != nil {
		return err
	}
	for name, data := range postrender.CRDFiles(in.chart, computed.Mounts) {
		if needsAll || in.crds[name] {
			r.texts[name] = string(data)
		}
	}
	return nil
}

// isUnappliedCRD reports whether an object is from crds/, and its change does not reach the cluster.
func (c *comparison) isUnappliedCRD(o *objectChange) bool {
	switch {
	case !postrender.IsCRDFile(o.either().file) || len(o.effects) == 0:
		return false
	case !c.showsCRDs():
		if c.hasBothSides() && len(c.app.Notes) == 0 {
			c.note("A patch changes " + o.either().ID().String() + ", but " + c.crdRule() + ".")
		}
		return true
	case o.isWhole():
		return false
	}
	policy := c.crdPolicy()
	if policy == target.CRDsCreated || policy == target.CRDsCreatedOrApplied {
		c.note("The chart's crds/ folder changes, and " + c.crdRule() + ".")
	}
	return policy == target.CRDsCreated
}

// leavesHelm reports whether an object moves from a template into crds/. Helm then deletes it with the old manifest.
func (c *comparison) leavesHelm(from, to located) bool {
	return !c.Templated && postrender.IsCRDFile(to.file) && !postrender.IsCRDFile(from.file)
}

// leftCRDs are the objects of the old crds/ that no tool deletes.
func (c *comparison) leftCRDs() map[manifest.ID]deploy.Verdict {
	left := map[manifest.ID]deploy.Verdict{}
	why := deploy.Reason{Text: "no CRD of a crds/ folder is deleted"}
	for _, o := range c.objects {
		isCRD := o.from.Text("kind") == "CustomResourceDefinition" || !c.Templated
		if isCRD && postrender.IsCRDFile(o.from.file) && c.From.After.CRDs.Upgrade != target.CRDsOwned {
			left[o.from.ID()] = deploy.Verdict{Outcome: deploy.Left, Reason: why}
		}
	}
	return left
}
