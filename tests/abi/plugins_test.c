// Loads each plugin as slurmd or a client would: with Slurm's library, but no controller.
//
// Usage: plugins_test FOLDER
// required.h holds the symbols that this Slurm's source asks of each kind of plugin.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
// These need the above.
#include <cmocka.h>
#include <slurm/slurm.h>

#include "required.h"

struct Plugin {
  const char* file;
  const char* type;
  const char* const* required;
  const char* hooks;  // The pattern of what it may export beside the common symbols.
};

static const char* folder;

static const char* path_of(const struct Plugin* plugin) {
  static char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, plugin->file);
  return path;
}

static bool matches(const char* pattern, const char* name) {
  return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

static void has_what_slurm_asks_for(void** state) {
  const struct Plugin* plugin = *state;
  void* library = dlopen(path_of(plugin), RTLD_LAZY);
  if (library == NULL) fail_msg("%s", dlerror());  // NOLINT(concurrency-mt-unsafe): one thread
  assert_string_equal(dlsym(library, "plugin_type"), plugin->type);
  assert_non_null(dlsym(library, "plugin_name"));
  assert_int_equal(*(const uint32_t*)dlsym(library, "plugin_version"), SLURM_VERSION_NUMBER);
  assert_non_null(plugin->required[0]);
  for (const char* const* name = plugin->required; *name != NULL; ++name) {
    if (dlsym(library, *name) == NULL) fail_msg("%s is missing", *name);
  }
}

static void check_dynamic_section(const ElfW(Dyn) * entry, const char* names) {
  bool stays_loaded = false;
  for (; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_FLAGS_1) {
      assert_false(entry->d_un.d_val & DF_1_NOW);
      stays_loaded = entry->d_un.d_val & DF_1_NODELETE;
    }
    if (entry->d_tag != DT_NEEDED) continue;
    const char* name = names + entry->d_un.d_val;
    if (!matches("@(lib@(c|m|gcc_s|stdc++|yaml-0|re2|*san)|ld-linux*|*select_cons_tres).so*", name))
      fail_msg("it needs %s", name);
  }
  assert_true(stays_loaded);
}

static void check_exports(const struct Plugin* plugin, const ElfW(Sym) * symbols, size_t count,
                          const char* names) {
  for (size_t i = 0; i < count; ++i) {
    const char* name = names + symbols[i].st_name;
    if (symbols[i].st_shndx == SHN_UNDEF) {
      if (matches("@(fatal|fork|system|popen)", name)) fail_msg("it calls %s", name);
    } else if (matches("steward_runtime_*", name)) {
      assert_int_equal(ELF64_ST_BIND(symbols[i].st_info), STB_GNU_UNIQUE);
    } else if (!matches("@(plugin_@(name|type|version)|init|fini)", name) &&
               !matches(plugin->hooks, name)) {
      fail_msg("it exports %s", name);
    }
  }
}

static void exports_and_needs_nothing_else(void** state) {
  const int file = open(path_of(*state), O_RDONLY | O_CLOEXEC);
  const char* image = mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
  assert_ptr_not_equal(image, MAP_FAILED);
  const ElfW(Ehdr)* header = (const void*)image;
  const ElfW(Shdr)* sections = (const void*)(image + header->e_shoff);
  int checked = 0;
  for (const ElfW(Shdr)* section = sections; section < sections + header->e_shnum; ++section) {
    if (section->sh_type != SHT_DYNSYM && section->sh_type != SHT_DYNAMIC) continue;
    const void* content = image + section->sh_offset;
    const char* names = image + sections[section->sh_link].sh_offset;
    if (section->sh_type == SHT_DYNAMIC) check_dynamic_section(content, names);
    if (section->sh_type == SHT_DYNSYM)
      check_exports(*state, content, section->sh_size / section->sh_entsize, names);
    ++checked;
  }
  assert_int_equal(checked, 2);
}

static void is_idle_outside_the_controller(void** state) {
  void* library = dlopen(path_of(*state), RTLD_LAZY);
  int (*init)(void) = dlsym(library, "init");
  assert_int_equal(init(), 0);
  char status[4096] = "";
  assert_true(read(open("/proc/self/status", O_RDONLY | O_CLOEXEC), status, sizeof status - 1) > 0);
  assert_non_null(strstr(status, "Threads:\t1\n"));
}

int main(int argc, char** argv) {
  if (argc != 2 || slurm_api_version() == 0) return 2;
  folder = argv[1];
  static const char* const kSpank[] = {"slurm_spank_init", "slurm_spank_init_post_opt", NULL};
  struct Plugin features = {"node_features_steward.so", "node_features/steward",
                            node_features_symbols, "node_features_p_*"};
  struct Plugin submit = {"job_submit_steward.so", "job_submit/steward", job_submit_symbols,
                          "job_@(submit|modify)"};
  struct Plugin select = {"select/select_cons_tres.so", "select/cons_tres", select_symbols,
                          "select_p_*"};
  struct Plugin spank = {"spank_steward.so", "spank", kSpank, "slurm_spank_*"};
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(has_what_slurm_asks_for, &features),
      cmocka_unit_test_prestate(has_what_slurm_asks_for, &submit),
      cmocka_unit_test_prestate(has_what_slurm_asks_for, &select),
      cmocka_unit_test_prestate(has_what_slurm_asks_for, &spank),
      cmocka_unit_test_prestate(exports_and_needs_nothing_else, &features),
      cmocka_unit_test_prestate(exports_and_needs_nothing_else, &submit),
      cmocka_unit_test_prestate(exports_and_needs_nothing_else, &select),
      cmocka_unit_test_prestate(exports_and_needs_nothing_else, &spank),
      cmocka_unit_test_prestate(is_idle_outside_the_controller, &features),
      cmocka_unit_test_prestate(is_idle_outside_the_controller, &submit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
