// The C library marks a figure that a locale lacks with its own CHAR_MAX, which is not the
// program's.
#include <climits>
#include <clocale>
#include <initializer_list>

extern "C" std::lconv* __real_localeconv();

extern "C" std::lconv* __wrap_localeconv() {
  std::lconv* const l = __real_localeconv();
  for (char* figure : {&l->int_frac_digits, &l->frac_digits, &l->p_cs_precedes, &l->p_sep_by_space,
                       &l->n_cs_precedes, &l->n_sep_by_space, &l->p_sign_posn, &l->n_sign_posn,
                       &l->int_p_cs_precedes, &l->int_p_sep_by_space, &l->int_n_cs_precedes,
                       &l->int_n_sep_by_space, &l->int_p_sign_posn, &l->int_n_sign_posn}) {
    if (static_cast<unsigned char>(*figure) == UCHAR_MAX) *figure = CHAR_MAX;
  }
  return l;
}
