from embedlab.ui.classroom.overview import draw_class_page

draw_class_page()
