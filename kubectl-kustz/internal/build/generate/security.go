package generate

import (
	"cmp"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

type securityContext = spec.Kube[spec.SecurityContext]

func (g *generator) restricted() bool { return g.spec.Service.Security.Given() }

func (p *pod) addPodSecurity(given securityContext) {
	context := given.Value.PodSecurityContext
	if p.g.restricted() {
		context.RunAsNonRoot = new(true)
		context.SeccompProfile = cmp.Or(context.SeccompProfile, &corev1.SeccompProfile{
			Type: corev1.SeccompProfileTypeRuntimeDefault,
		})
	}
	p.origins.note(p.g.spec.Service.Security.Place, "securityContext").noteTree(given.Node)
	p.SecurityContext = unlessEmpty(&context)
}

func (p *pod) containerSecurity(given securityContext, ownsPod bool, origins *Origins) *corev1.SecurityContext {
	p.g.checkSecurityContext(given)
	s := given.Value
	context := corev1.SecurityContext{
		Capabilities: s.Capabilities.DeepCopy(), Privileged: s.Privileged, ProcMount: s.ProcMount,
		ReadOnlyRootFilesystem: s.ReadOnlyRootFilesystem, AllowPrivilegeEscalation: s.AllowPrivilegeEscalation,
	}
	if !ownsPod {
		context.RunAsUser = s.RunAsUser
		context.RunAsGroup = s.RunAsGroup
		context.RunAsNonRoot = s.RunAsNonRoot
		context.SeccompProfile = s.SeccompProfile
		context.AppArmorProfile = s.AppArmorProfile
		context.SELinuxOptions = s.SELinuxOptions
		context.WindowsOptions = s.WindowsOptions
		for _, name := range []string{
			"fsGroup", "fsGroupChangePolicy", "supplementalGroups", "supplementalGroupsPolicy", "sysctls",
			"seLinuxChangePolicy",
		} {
			if field := given.Below(name); field.Given() {
				p.g.findings.Add(field.Errorf("security", "%s is for the whole pod", name).
					Fix("move it to service.securityContext"))
			}
		}
	}
	if p.g.restricted() {
		p.g.checkRestricted(given)
		context.AllowPrivilegeEscalation = new(false)
		context.Capabilities = cmp.Or(context.Capabilities, &corev1.Capabilities{})
		context.Capabilities.Drop = []corev1.Capability{"ALL"}
	}
	origins.note(p.g.spec.Service.Security.Place).noteTree(given.Node)
	return unlessEmpty(&context)
}

// checkRestricted reports the settings that go against the standard, in place of overriding them in silence.
func (g *generator) checkRestricted(given securityContext) {
	s := given.Value
	selinux := cmp.Or(s.SELinuxOptions, &corev1.SELinuxOptions{})
	safeSysctls := []string{
		"kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.ip_local_reserved_ports",
		"net.ipv4.ip_unprivileged_port_start",
		"net.ipv4.ping_group_range", "net.ipv4.tcp_syncookies", "net.ipv4.tcp_keepalive_time",
		"net.ipv4.tcp_keepalive_intvl",
		"net.ipv4.tcp_keepalive_probes", "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem",
	}
	isUnsafeSysctl := func(c corev1.Sysctl) bool { return !slices.Contains(safeSysctls, c.Name) }
	isUnsafeCapability := func(c corev1.Capability) bool { return c != "NET_BIND_SERVICE" }
	safeSELinuxTypes := []string{"", "container_t", "container_init_t", "container_kvm_t", "container_engine_t"}
	seccomp := cmp.Or(s.SeccompProfile, &corev1.SeccompProfile{})
	appArmor := cmp.Or(s.AppArmorProfile, &corev1.AppArmorProfile{})
	for name, forbidden := range map[string]bool{
		"privileged":               is(s.Privileged, true),
		"allowPrivilegeEscalation": is(s.AllowPrivilegeEscalation, true),
		"runAsNonRoot":             is(s.RunAsNonRoot, false),
		"runAsUser":                is(s.RunAsUser, 0),
		"procMount":                is(s.ProcMount, corev1.UnmaskedProcMount),
		"seccompProfile":           seccomp.Type == corev1.SeccompProfileTypeUnconfined,
		"appArmorProfile":          appArmor.Type == corev1.AppArmorProfileTypeUnconfined,
		"windowsOptions":           s.WindowsOptions != nil && is(s.WindowsOptions.HostProcess, true),
		"sysctls":                  slices.ContainsFunc(s.Sysctls, isUnsafeSysctl),

		"capabilities":   s.Capabilities != nil && slices.ContainsFunc(s.Capabilities.Add, isUnsafeCapability),
		"seLinuxOptions": selinux.User != "" || selinux.Role != "" || !slices.Contains(safeSELinuxTypes, selinux.Type),
	} {
		if forbidden {
			g.findings.Add(given.Below(name).Errorf("security", "the restricted standard does not allow this %s", name).
				See(g.spec.Service.Security.Origin, "the standard is chosen here").Fix("remove one of the two"))
		}
	}
}

func is[T comparable](field *T, value T) bool { return field != nil && *field == value }

func unlessEmpty[T any](value *T) *T {
	if reflect.ValueOf(*value).IsZero() {
		return nil
	}
	return value
}
