# rpmbuild -bb --define 'slurm_version 25.11.7' --define 'slurm_source /path/to/configured/source'

# Clients load the plugins too, and lack the controller's functions: they must be bound lazily.
%undefine _hardened_build
%global __requires_exclude ^(libslurmfull|select_cons_tres)\\.so
%global __provides_exclude_from ^%{_libdir}/slurm-steward/
%global __brp_check_rpaths %{nil}

Name:           slurm-steward
Version:        0.1.0
Release:        1.slurm%{slurm_version}%{?dist}
Summary:        Node filters, routing by ownership and node guarantees for Slurm
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz
BuildRequires:  cmake >= 3.25, gcc-c++ >= 11, ninja-build, scdoc
BuildRequires:  libyaml-devel, fmt-devel, expected-devel, cli11-devel, json-devel
BuildRequires:  re2-devel, prometheus-cpp-devel, libseccomp-devel
BuildRequires:  slurm = %{slurm_version}
Requires:       slurm = %{slurm_version}

%description
Steward decides which nodes a Slurm reservation or job may have, from one YAML
file. This package is for every host. Nothing is active until slurm.conf names it.

%package controller
Summary:        Select plugin and simulator of Steward, for Slurm controllers
Requires:       %{name} = %{version}-%{release}

%description controller
The wrapper around select/cons_tres that orders reservations, keeps node
guarantees and places mixed-node jobs, and the library with which
"steward simulate" runs slurmctld on virtual time.

%prep
%setup -q

%build
cmake -B build -G Ninja -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=%{_lib} \
  -DSLURM_SOURCE_DIR=%{slurm_source}
cmake --build build

%install
DESTDIR=%{buildroot} cmake --install build

%files
%license LICENSE
%{_bindir}/steward
%dir %{_libdir}/slurm-steward
%dir %{_libdir}/slurm-steward/select
%{_libdir}/slurm-steward/*.so
%{_prefix}/lib/systemd/system/steward-metrics.*
%{_datadir}/bash-completion/completions/steward
%{_datadir}/slurm-steward
%{_datadir}/doc/slurm-steward
%{_mandir}/man1/steward.1*
%{_mandir}/man5/steward.yaml.5*

%files controller
%{_libdir}/slurm-steward/select/select_cons_tres.so
%{_libdir}/slurm-steward/simulator
