from embedlab.ui.learn.course import draw_course

draw_course()
