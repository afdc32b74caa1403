#include "model/io/motion_tables.h"

namespace nearmiss {

void ReadMotionTables(const Setting& top, Campaign& campaign) {
  (void)top;
  (void)campaign;
}

}  // namespace nearmiss
